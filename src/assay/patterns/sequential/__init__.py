"""Sequential patterns. In a pattern, a code is `item << 1 | whether it joins the event before it`."""
