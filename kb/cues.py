"""The phrases by which people advise, ask for more, and say how it went."""

import re
import string
from typing import Literal

Verdict = Literal["worked", "failed", "partly"]

HEAD, TAIL = 1200, 300  # characters; people say these things at the start or the end
OPENING = 160  # characters within which a response says what became of the advice
STOPS = ".,;:!()"
# Lower case, one space between words, and "." or "?" as a word between clauses.
FOLD = bytes.maketrans(
    f'{string.ascii_uppercase}{STOPS}\n\t"*-_'.encode(),
    f"{string.ascii_lowercase}{'.' * len(STOPS)}      ".encode(),
)
LINK = re.compile(r"https?://\S++")


def plain(prose: str) -> str:
    """The form in which the phrases below are looked for."""
    if len(prose) > HEAD + TAIL:
        prose = f"{prose[:HEAD]} {prose[-TAIL:]}"
    text = LINK.sub("link", prose).replace("n?t", "nt").replace("\n\n", " . ")
    folded = text.encode("ascii", "ignore").translate(FOLD, b"'`").decode()
    return f" . {' '.join(folded.replace('.', ' . ').replace('?', ' ? ').split())} . "


def phrases(*alternatives: str) -> re.Pattern[str]:
    return re.compile(rf" (?:{'|'.join(alternatives)})(?= )")


NOT = r"(?:not|never|(?:did|does|do|is|are|was|were|has|have|had|wo|ca)nt|cannot)"
TROUBLE = r"(?:problem|issue|error|bug|trouble|failure|warning|note|crash)(?:e?s)?"
FAILS = r"(?:(?:fail|crash|hang|segfault)(?:e?s|ed|ing)?|die[sd]|dying|held|on hold|broken?)"
WELL = r"(?:fine|great|perfectly|well|nicely|beautifully|correctly|properly|ok|as expected|again)"
THAT = r"(?:that|this|it|(?:your|that|this|the) (?:fix|\w*ion|patch|tip|advice|workaround))"
I_HAVE = r"(?:i|we|ive|weve|\.) (?:\w+ly |have |just |think i |think ive |now |then |did )*+"

WORKED = phrases(
    rf"(?:\.|{THAT}) (?:\w+ly |indeed |also |has |have |seem(?:s|ed) to (?:have )?|did )?"
    r"(?:fix(?:ed|es)|solve[ds]|resolve[ds]|cured|sorted it|did it|did the job)",
    r"(?<!one )(?<!thing )(?:that|your \w+) (?:works|worked|seem(?:s|ed) to (?:work|fix|solve))",
    r"(?:did|does|done|do) the trick|like a charm",
    r"that was (?:it|the (?:problem|issue|trick|key|culprit|cause))",
    rf"(?:works|working|worked|runs|builds|compiles|passes|fixed|solved)(?: {WELL})? now",
    r"(?:is|are|its|all|looks|seems) (?:fine|good|well|ok) now|all is (?:well|good|fine)",
    r"now (?:it |its |everything |all |(?:the|my) \w+ )?(?:is |are |seems to )?"
    rf"(?:works?|working|runs?|running|builds|compiles|passes|fine)(?= \.| {WELL}| and| as| with)",
    rf"(?:fix(?:ed|es)|solve[ds]|resolve[ds]) (?:my|our|the|this|that) (?:\w+ )?{TROUBLE}",
    rf"{TROUBLE} (?:is |are |was |has |have |now |been |seems |to |be )*+"
    r"(?:solved|resolved|fixed|gone|went away|disappeared)",
    r"(?:exactly|just|precisely) what (?:i|we) (?:needed|need|wanted|(?:was|were|am) looking for)",
    r"(?:got|have|made) (?:it|this|that|everything|things) (?:all )?(?:to work|work|working)",
    r"answer(?:s|ed) my questions?|(?:has been|was) (?:solved|resolved)",
    r"no longer (?:get|getting|see|seeing|occurs?|fails?|crash\w*|appears?)",
)
# People also say this of the cases that never failed, so it counts only beside thanks.
WORKS = phrases(
    rf"(?:\.|(?<!thing ){THAT}|everything|all) (?:\w+ly |indeed |is |did |seems to )?"
    rf"(?:works?|worked|working|helped)(?: {WELL})?(?= \.| thanks?| for me)"
    r"(?!(?: \w++){0,2}(?: \.)* (?:but|however|though))",
    rf"works {WELL}(?= \.)(?! \. but)",
)
FAILED = phrases(
    rf"{NOT} (?:\w+ly |seem to |appear to |quite |yet )?(?:have )?"
    r"(?:help|helped|(?:fix|solve|resolve|cure)d?|fixed|ma[dk]e (?:a|any) difference|go away"
    r"|change (?:anything|a thing)|ha(?:ve|d) (?:any|an) effect|any effect"
    rf"|(?:change|remove|prevent|get rid of) the (?:{TROUBLE}|results?|behaviou?r)(?= \.)"
    r"|do (?:the trick|the job)|work either)",
    rf"(?:{THAT}|but|\.) (?:also )?(?:did |does |is )?{NOT} (?:seem to )?work(?:ing)?",
    rf"still (?:\w+ly )?(?:(?:do |does |can )?{NOT}(?! (?:\w+ )?(?:understand|sure|know|clear))"
    r"|no|fail\w*|get|gets|getting|got|see|seeing|have the|having|has the|the same|same|crash\w*"
    r"|unable|happen\w*|occur\w*|there|stuck|broken|gives?|throws?|receiv\w+|persists?|idle|held"
    r"|(?:go |going )?on hold|hangs?|complain\w+|segfaults?|dies|refuses|rejected|unsolved"
    r"|(?:present|appears)(?= \.)|experiencing|facing|encounter\w*)",
    r"(?:get|gets|getting|got|gives?|gave|with|but|\.) (?:exactly )?(?:the )?(?:exact )?"
    r"same (?:errors?|results?|failure|message)",
    r"no (?:luck|avail|joy|dice|success|effect|improvement|(?:difference|change)(?= \.))",
    r"without success|ma(?:de|kes) no difference",
    rf"{TROUBLE} (?:(?:seems to be )?persist\w*|remains?|is unchanged|(?:is|came|has come) back)",
    r"nothing (?:has )?(?:changed|changes|helped|helps|works|worked)",
    r"(?:none|neither) (?:of (?:\w+ ){1,2})?(?:help(?:s|ed)|worked|fixed|solved)",
    r"(?:error|problem|result|message|behaviou?r) (?:is|was|stays|remains) "
    r"(?:exactly )?the same(?= \.| as before)",
    r"already tried|tried (?:that|this|it) already",
)
# These turn advice down only at the start of a response; later, they are about other things.
REBUFF = phrases(
    rf"(?:that|this|it)(?:s not| (?:is|was)(?: not|nt)| (?:does )?{NOT} seem to be) "
    r"(?:it|(?:the|my|our) (?:problem|issue|cause|culprit|reason))(?= \.| here| either)",
    r"already (?:(?:do|did|done|set|checked|have|had) (?:that|this|it|those)(?= \.| and| but| in)"
    r"|(?:have|had) (?:\S+ ){1,5}(?:set(?! of)|enabled))",
    rf"(?:did|done|set|have) (?:that|this)(?: set)? already|{NOT} work for (?:me|us)",
    r"(?:is|was|are|thats|its) already (?:set|enabled|the case|in place)",
    rf"(?:keeps?|continues? to) (?:on |go |going |getting |being |be )?(?:{FAILS}|happening)",
    rf"(?<!the ){FAILS} (?:just |exactly |in |with )*+(?:again|as before|the same way|anyway)",
    r"(?:tried|did) (?:that|this|it|your|what you|as you) (?:\S+ ){0,6}?"
    rf"but (?:\w+ ){{0,3}}{FAILS}",
    rf"{THAT} (?:also failed|failed too|did nothing|changed nothing)",
    rf"(?:get|getting|got|gives?|see|seeing|and|\.) (?:the )?(?:exact )?same {TROUBLE}",
    r"(?:only )?ma(?:de|kes) (?:it|things|matters) (?:even |much )?worse",
    r"wish (?:that|it|this) (?:had )?(?:worked|helped)|(?:its|got) (?:even )?worse(?= \.| now)",
)
# A bare no, which may instead answer a question.
NO = phrases(r"\. (?:nope|(?:sadly|unfortunately|(?:im )?afraid) (?:no|not))(?= \.)")
# Soon after a success, these limit it to some other place or time.
EXCEPT = re.compile(
    rf"(?: \S++){{0,14}}? (?:{FAILS} again|(?:but|however|though|except)(?: \.)? "
    r"(?:not (?:yet )?(?:on|in|for|with|when|under|from)|only (?:on|for|once)"
    rf"|(?:(?!why |no |never )\w++ ){{0,7}}(?:{FAILS}|{NOT} work|(?:came|is) back))) "
)
PARTLY = phrases(r"partly|partially|almost|temporarily|briefly|at first|for a while")
RETRACTION = phrases(r"spoke too soon|take that back")
# Ahead of a verdict in its clause, these make it a hope or a denial.
HEDGE = phrases(
    NOT,
    r"if|whether|hope\w*|should|would|will|ill|might|may|could|can|unless|until|before|how|why|no",
    r"none|neither|nothing|only|used to|previously|thought|when|while|sometimes|to get|to make",
    r"wouldnt|couldnt|wish|maybe|perhaps|probably",
)
# Right after one, these take it back.
RESERVATION = re.compile(r"(?: \w++){0,8}+ \?|(?: \w++){0,5} (?:before|previously|until|only) ")

OWN_FIX = phrases(
    rf"{I_HAVE}(?:(?:figured|worked|sorted) (?:it|this|that) out|figured out (?:the|what|a|how|my)"
    r"|(?:solved|fixed|resolved) (?:it|this|that|my|our|the)|worked around"
    rf"|(?:found|discovered|identified|tracked down) (?:it(?= \.)|(?:the|my) (?:\w+ )?{TROUBLE}"
    r"|(?:the|a|my) (?:solution|answer|cause|culprit|fix|reason|workaround|mistake|(?:\w+ )?way))"
    r"|got (?:it|this) (?:to work|working|figured|sorted)"
    r"|(?:managed|was able) to (?:fix|solve|resolve|figure|work around|get (?:it|this)))",
    rf"(?:the|my|our) (?:{TROUBLE}|solution|fix|answer|cause|culprit|trick|mistake) (?:was|turned)",
    r"(?:fixed|solved|resolved) (?:\w+ )?(?:by|after)|\. (?:problem |issue )?(?:solved|resolved)",
    r"never ?mind|false alarm|answer\w* my own",
)
# Weaker signs that the sender is telling how it ended.
HINDSIGHT = phrases(
    rf"{I_HAVE}(?:ended up|reali[sz]ed|found out|found what|forgot(?! to (?:mention|say|attach)))",
    rf"(?:it|there) was an? (?:\w+ )?(?:{TROUBLE}|mistake|typo|conflict)|was causing|red herring",
    r"turn(?:s|ed) out|my (?:bad|mistake|fault)|for (?:the record|the archives?|posterity|future)",
    r"in case (?:it helps )?(?:any|some)(?:one|body)|for any\w+ who",
)
DEED = phrases(
    rf"{I_HAVE}(?:changed|added|removed|switched|set|replaced|upgraded|updated|reinstalled|moved"
    r"|used|created|decided|copied|had to|needed to)"
)
DOUBT = phrases(r"\?|errors?|fail\w*|help me|please|but|however|still|unfortunately")
THANKS = phrases(
    r"thanks?(?! (?:you )?(?:in advance|for any))|thx|thanx|awesome|perfect|excellent|brilliant"
)

REQUEST = phrases(
    r"(?:(?:can|could|would|will) you (?:please |also |perhaps |possibly )*+|please )"
    r"(?:send|post|provide|share|show|give|tell|attach|paste|e?mail|pm|explain|clarify|elaborate"
    r"|confirm|describe|be more)",
    r"(?:what|which) (?:\w+ )?(?:version|os|platform)s?|what do you mean",
    r"(?:need|without) (?:some |to see )?more (?:details?|info\w*)",
    r"\. what (?:is|are|does|do) (?:your|the)",
    r"(?:ill|will|let me|are|were|am|im) (?:\w+ )?(?:look\w* into|get back|investigat\w+|find out)",
)
SAME_HERE = phrases(
    r"(?:i|we|im|ive|were) (?:am |are |have |also |too |just )*+"
    r"(?:have|having|had|see|seeing|get|getting|got|facing|experienc\w+|hit|r[au]n\w* into) "
    r"(?:exactly )?(?:the|a|this) (?:very |exact )?(?:same|similar)",
    rf"me too|same here|same {TROUBLE} here|any (?:updates?|news|progress|luck|ideas?)",
    r"did (?:you|anyone) (?:ever )?(?:find|solve|figure|resolve|get (?:this|it|a))",
    r"(?:does|can|could|has) (?:any|some)(?:one|body)|please help|\. how (?:do|can) (?:i|we)",
    r"thanks? (?:you )?in advance",
)
ABSENCE = phrases(
    r"(?:i am|im|i will be|ill be) (?:currently )?"
    r"(?:out of (?:the |my )?office|away from (?:the |my )?office|on (?:\w+ )?(?:leave|vacation))",
    r"this is an automat(?:ic|ed) (?:reply|response)",
)
ADVICE = phrases(
    r"you (?:\w+ly |may |might |will |just |also )*+(?:can|could|should|need|must|want to|have to)",
    r"you(?:ll|d) (?:\w+ )?(?:need|want|have)|try|make sure|instead|workaround|suggest|recommend",
    r"(?:\.|just|please|then) (?:use|set|add|change|remove|check|run|see|upgrade|install|put)",
    r"because|caused by|due to|(?:the|your) (?:problem|issue|reason|solution|fix) is",
    r"fixed|should (?:work|be|fix)|a look at|hope (?:this|that|it) helps|here is|heres|means",
)


def says(cue: re.Pattern[str], words: str) -> int | None:
    """Where a phrase is first said as a fact, rather than hoped for, denied or asked."""
    for found in cue.finditer(words):
        clause = words.rfind(" . ", 0, found.start() + 3)
        clause = max(clause, words.rfind(" but ", 0, found.start() + 5), found.start() - 60)
        if not (
            HEDGE.search(words, clause, found.start() + 1) or RESERVATION.match(words, found.end())
        ):
            return found.start()
    return None


def verdict(words: str) -> Verdict | None:
    """A success that is taken back, as in "that fixed it, but it still crashes", is partial."""
    worked, failed = says(WORKED, words), says(FAILED, words)
    if worked is None and THANKS.search(words):
        worked = says(WORKS, words)
    if failed is not None:
        return "failed" if worked is None or failed < worked else "partly"
    if worked is None:
        return "partly" if RETRACTION.search(words, 0, OPENING) else None
    limited = EXCEPT.match(words, worked) or PARTLY.search(words, max(0, worked - 12), worked + 35)
    return "partly" if limited else "worked"


def rebuffs(words: str, was_asked: bool) -> bool:
    """Whether a response that gives no verdict opens by turning the advice down."""
    opening = words[:OPENING]
    return says(REBUFF, opening) is not None or (not was_asked and bool(NO.search(opening)))
