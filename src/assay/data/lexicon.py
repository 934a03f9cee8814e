"""What is known of words beforehand. Everything else is learned from the texts."""

# These say nothing of a text's subject or tone. Negations do, and are not here.
_FILLERS = """
about also am an and are as at be been being by for from had has have he her here him his i'd i'll i'm i've
if in into is it it's its me my of on or our she so than that that's the their them then there these they
this those to us was we were what when which who whom with you your
"""
# Given names that are no common English word.
_GIVEN_NAMES = """
aaron abdul adam adrian ahmad ahmed aisha alan albert alex alexander alexandra ali alice alicia amanda
amelia amir amy ana andrea andrew andy angela anita ann anna anne anthony antonio arjun arthur ashley
barbara ben benjamin beth betty brandon brenda brian bruce carl carlos carmen carol caroline catherine
charles charlie charlotte chen chloe chris christina christine christopher claire clara cynthia dan daniel
dave david deborah debra denise dennis diana diane diego dmitri donald donna dorothy douglas dylan edward
elena elizabeth ella ellen emily emma eric erin ethan eugene eva evelyn fatima felix fernando fiona
francesca gabriel gary george gerald giovanni giulia gloria greg gregory hannah hans harold harry hassan
heather helen henry hiroshi hugo ian ibrahim ingrid irene isabel isabella ivan jacob jacqueline james jamie
jan jane janet janice jason javier jean jeff jeffrey jennifer jeremy jerry jesse jessica jim joan joe john
jonathan jorge jose josé joseph joshua joyce juan judith judy julia julie justin karen karl kate katherine
kathleen kathryn katie keith kelly kenneth kevin kim kimberly kyle larry lars laura lauren lawrence leo liam
linda lisa logan louis lucas lucy luis luke madison mandy marco margaret maria marie marilyn mario martha
martin mary matthew megan mehmet mei melissa mia michael michelle miguel mike mohamed mohammed monica
muhammad nadia nancy natalie nathan nicholas nicole nina noah olga oliver olivia omar oscar pablo pamela
patricia patrick paul paula pedro peter philip pierre priya rachel rahul raj ralph ravi raymond rebecca
richard rita robert roger ronald rosa roy russell ruth ryan sam samantha samuel sandra sara sarah scott sean
sharon shirley simon sofia sophia sophie stefan stephanie stephen steve steven susan teresa terry theresa
thomas tim timothy tina tom tony tyler victor victoria vincent virginia walter wayne wei wendy william yuki
yusuf zachary zoe
"""
# Words that may well have a capital every time that they occur, and are not taken for names.
_ORDINARY = """
absolutely amazing angry arrived asked avoid awesome awful bad beautiful best billing broke broken called
cancel cancelled canceled cannot can't charged cheap complaint crash crashed damaged defective delay delayed
delicious delivered delivery didn't disappointed disappointing doesn't don't error excellent expensive
failed fantastic fast faulty fine fraud friendly good great happy hate hated helpful highly horrible late
lost love loved lovely missing need needs never nice no not nothing order outstanding overall overpriced
payment perfect please poor problem quick really received recommend recommended refund refunded replacement
request requested return returned rude sadly shipping slow sorry still stopped superb terrible thank thanks
unable unfortunately unhappy urgent useless very want wanted wants warning waste wonderful works worst would
wrong
"""
FILLERS, GIVEN_NAMES, ORDINARY = (frozenset(words.split()) for words in (_FILLERS, _GIVEN_NAMES, _ORDINARY))
