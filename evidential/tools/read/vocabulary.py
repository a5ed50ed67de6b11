"""The words, in several languages, that tell what a row or a column is."""

import re

# Headings of columns
NAMES = re.compile(
    r"(?i)(.*[ _])?(id|name)|source|sensor|expert|supplier|vendor|alternative|option|unnamed: 0|"
)
IDENTIFIER = re.compile(r"(?i)(.*[\W_])?(uu)?id|id[\W_].*|(?-i:.*[a-z]I[dD])")
COUNTER = re.compile(r"(?i)(.*[\W_])?(#|n[or°º]|num|number|code|sku)\.?|index|idx|row|.*[编序]号")
SERIAL = re.compile(
    r"(?i)(.*[\W_])?(#|index|idx|row|n[or°º]|num|number|key|code|serial|sample|record|case|time|"
    r"timestamp|date|.*nummer|n[uú]m[eé]ro|código|.*[编序]号)\.?"
)
CODES = re.compile(r"(?i)sku|arti[ck]e?le?|item|part|model+[eo]?|lo[st]|batch|room|zip|plz|ean")
REMARKS = re.compile(r"(?i)(note|remark|comment|description)s?")
CRITERIA = re.compile(r"(?i)[ck]rit[eèé]r\w*|attributes?|factors?|features?|merkmale?|指标|准则")
PLACES = re.compile(r"(?i).*(ran(k|king|g)|pla(ce|tz)|posi\w+|puesto|classement|排名|順位|место)")
NUMBER_SIGN = re.compile(r"(?i)#|n[or]\.?|id")
SCORE = re.compile(
    r"(?i).*(score|total|overall|closeness|utility|topsis|gesamt|punt(aje|eggio)|skor|得分|总分).*"
)

# Names of rows of settings, and their cells, as `fold` leaves them
WEIGHTS = re.compile(
    r"(criteri\w+ |relative )?(weight(s|ings?|age)?|importance|gewicht(e|ung)?|poids|"
    r"pond[eé]ra(tion|ci[oó]n)|[权權]重|重み)( in| en)?"
)
TYPE = re.compile(r"(criteri\w+ )?(type?s?|tipo|impacts?|signs?|sense|类型)")
COST = re.compile("cost|min(imi[sz]e)?|lower|-1?|↓")
DIRECTION = re.compile(rf"{COST.pattern}|benefit|max(imi[sz]e)?|higher|\+?1|\+|↑")

# Words that add to a suspicion; none is enough alone
LIKE_WEIGHTS = re.compile(
    r"(?i)weight|gewicht|wichtigkeit|importan|priori|\bpes[oi]s?\b|重要|\bвес"
)
LIKE_SHARES = re.compile(r"(?i)w_?j?$|share|anteil|fa[ck]t|coef")
LIMIT = re.compile(
    r"(?i)budget|target|limit(?!ed)|thresh|requir|^m(in|ax)\S* |ziel|grenz|seuil|presup|预算|上限"
)
SUM = re.compile(r"(?i)tota+l|\bsum|summe|gesamt|somm[ae]|[合总總小][计計]|итог|всего|σ")
MEAN = re.compile(
    r"(?i)average|avg|mean|mittel|s(ch)?nitt|moyen|m[eé]di(o|a+n?[aei]?)\b|平均|均值|中位|средн|ø"
)
EXTREME = re.compile(
    r"(?i)\bm[iíaá][nx]|lowest|highest|^(best|worst|ideal)$|höchst|最[大小高低]|мин|макс"
)

# Text that may be a value after all: a grade on an unknown scale, or an amount
LIKE_A_VALUE = re.compile(
    r"(?i)(\W*|(ca|approx|about)\W+)\d.*|.|.?[高中低好差优良快慢].?|(\w+ )?(low|medium|high|good|"
    r"bad|poor|fair|excellent|fast|slow|small|large|hoch|mittel|niedrig|gut|schlecht|faible|moyen|"
    r"élevé|bon|mauvais|alt[ao]|medi[ao]|baj[ao]|buen[ao]|mal[ao])(ne|e)?"
)

# Headings of focal sets. No structure tells these words from hypotheses.
IGNORANCE = re.compile(
    r"(?i)\W*(th[eê]ta|omega|(whole )?frame.*|any|all|both|either|(un|not )sure|do.*n.t know|"
    r"(uncertain|unknown|undecid|ignoran|indetermin|unsicher|ungewiss|unbekannt|unwissen|onzeker|"
    r"onbekend|incert|inconnu|desconoc|niepewn|неопредел)\w*|wei(ss|ß) nicht|ne sait? pas|no s[eé]|"
    r"不[确確][定実].?|未知|不知道|不明|全集)\W*"
)
EMPTY_SET = re.compile(
    r"(?i)\W*(null|(null|empty|void)[ _-]?set|leere menge|ensemble vide|[øφϕ⌀]|空集)\W*"
)
NOTHING = re.compile(r"(?i)none|nothing|nil|empty|void|phi|conflict|leer|vide|vac[ií]o")
# What a program writes in place of a heading, and Θ, θ, Ω and ∅ in the wrong encoding
LOST_HEADING = re.compile(r"(?i)nan|#?n/a|#\w+[!?]|unnamed: \d+|undefined|Î[˜¸©]|âˆ…")
