from assay._runtime.sharing import SharedSetting


def test_a_setting_lasts_until_its_last_holder_leaves():
    events = []

    @SharedSetting
    def setting():
        events.append("set")
        yield
        events.append("restored")

    first, second = setting(), setting()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert events == ["set"]
    second.__exit__(None, None, None)
    with setting():
        assert events == ["set", "restored", "set"]
