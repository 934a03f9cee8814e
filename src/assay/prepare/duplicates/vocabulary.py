"""What is known of English names beforehand. Everything else is learned from the table."""

# Each entry is one given name and its short forms. Listing Mark and Mary keeps them from being a typo.
_GIVEN_NAMES = """
alexander alex sandy, alexandra sandra, andrew andy drew, anthony tony, barbara barb babs, benjamin ben,
catherine katherine kathryn kate katie kathy cathy, charles charlie chuck, christopher chris, daniel dan
danny, david dave, deborah debra debbie deb, donald don, dorothy dot dottie, edward ed eddie ted ned,
elizabeth liz lizzie beth betty betsy, frederick fred, gregory greg, henry harry hank, james jim jimmy
jamie, jennifer jen jenny, john jon jack johnny, joseph joe joey, kenneth ken kenny, lawrence larry,
margaret maggie meg peggy, matthew matt, michael mike mick, nicholas nick, patricia patty trish tricia,
peter pete, rebecca becky, richard rich rick dick, robert rob bob bobby robbie, ronald ron, samuel sam,
stephen steven steve, susan sue susie, thomas tom tommy, timothy tim, victoria vicky, william will bill
billy, mark, mary, maria, mario, joan, jean, jane, june, paul, paula, carl, carla, eric, erica, erin,
julia, julian, danielle, daniela, michelle, michaela, andrea, roberta, josephine, francis, frances,
louis, louise, jason, mason, christian, christina, christine, alexa, alexis, gabriel, gabriela, gabrielle,
oliver, olivia, brian, briana, adrian, adriana, martin, martina, victor, antonio, antonia, emil, emily,
dennis, denise, juan, juana, leon, leona, simon, simone, justin, justine, george, georgia, angel, angela
"""
FAMILY_OF = {name: family for family, names in enumerate(_GIVEN_NAMES.split(",")) for name in names.split()}

# Words whose presence or absence does not change what a name refers to.
FILLER = (
    r"\b(the|an|and|of|inc|incorporated|corp|corporation|co|company|ltd|limited|llc|llp|plc|gmbh|ag|sa|bv|pty"
    r"|dr|prof)\b"
)
# Short words that alone tell two things apart, as numbers and model codes do.
MARKS = r"\b[a-z]{0,3}\d+|\d+|\b(mr|mrs|miss|master|ii|iii|iv|xs|xl|xxl)\b"
JUNIOR = r"\b(jr|jnr|junior|ii|iii|iv)\b"
SHARED_MAILBOX = (
    r"^(info|contact|kontakt|office|sales|admin|hello|support|mail|team|accounts|no.?e?mail|none)@"
)
# Added to a product's name, each of these makes another product.
EDITIONS = r"\b(pro|max|mini|plus|lite|ultra|xs|xl|xxl)\b"
# What people type when they do not know. "None" may be an answer, but it identifies nobody either.
UNKNOWNS = ("unknown", "null", "missing", "not provided", "not available", "tbd", "n/a", "?", "-")
BLANKS = ("", "none", "n a", "na", *UNKNOWNS)
