"""The colours of charts, as in the style sheet."""

RAISES, LOWERS, INK = "#c2410c", "#1d6fa5", "#1c2530"
