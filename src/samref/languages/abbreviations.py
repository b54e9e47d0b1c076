"""Word lists that disambiguate a full stop. They apply to all three languages."""

import re

from samref.languages import PRONOUNS
from samref.languages.language import parse_word_set

#: Case-sensitive, without the full stop.
ABBREVIATED_FIRST_NAMES = parse_word_set(
    """Ad Alb Andr Ant Aug Bernh Bj Chas Chr Edv Em Ferd Fr Fredr Fridtj Geo Gust Henr Herm Joh Johs
    Jos Kr Laur Ludv Magn Nic Osc Ph Rich Sev Sig Sv Th Theod Ths Thv Vilh Wilh Wm"""
)
#: These are abbreviations only if a number follows.
NUMERIC_ABBREVIATIONS = parse_word_set(
    """art avsn bd bnr fig gnr gt kor maks mob mom mos org.nr pb postb sid tab vn vol
    jan feb febr mar apr jun jul aug sep sept okt nov des dec"""
)
ABBREVIATED_STREET = re.compile(r"[A-ZÆØÅÄÖ]\w+(?:(?<!a)vn|(?<!Ben)gt|[es]v|(?:[ds]|(?<=Sto)r)g)")
#: A capital letter after one of these is a label, not an initial: "vitamin D".
LETTER_LABEL_NOUNS = parse_word_set(
    """alternativ bilag bilaga blokk del energiklass energimerke figur grupp gruppe hepatit hepatitt
    hus influensa inngang kategori klass klasse karakteren betyget oppgang plan pulje punkt serie
    sone spor tabell terminal typ type uppgång vedlegg vitamin zon"""
)
#: A number after one of these is an ordinal: "sitt 5. NM-gull".
ORDINAL_DETERMINERS = parse_word_set(
    "den det sin sitt sine si min mitt din ditt vår vårt hans hennes hennar deres deira hver kvar"
)
#: A number before one of these is an ordinal: "2. Bataljon".
ORDINAL_NOUN = re.compile(
    r"""\w*(?:[Mm]osebok|[Kk]ongebok|[Kk]rønikebok|[Ss]amuelsbok|[a-z]brev|Verdenskrig|Bataljon
    |Brigade|Divisjon|Regiment|Kompani|Armé|Avenue|Aveny|Etasje|Klasse|Påskedag|Pinsedag|Juledag
    |Mai|Juli|Symfoni)(?:et|en)?""",
    re.VERBOSE,
)
#: Capitalized, these start a sentence even after a title, since no name begins with them.
SUBJECT_PRONOUNS = parse_word_set("jeg eg jag du han hun ho hon hen vi")
#: Capitalized, these start a sentence after an initial or a number.
SENTENCE_STARTERS = (PRONOUNS - {"hans", "sin", "si", "mi", "di", "dom"}) | parse_word_set(
    """alle alla allt alt at att av begge båda både da der deretter derfor dermed denna denne dessa
    desse detta dette disse där därefter därför då efter ei ein eit eller en enligt et ett etter for
    fordi fra frå från för først först her hva hvem hvis hvor hvordan hvorfor här hur ifølge ifølgje
    ikke ikkje ingen inte ja kva kven likevel man mange med men mens många nei nej no noen nu nå når
    när och og också også om på samtidig samtidigt sedan selv senare senere siden sidan slik som så
    til till under vad varför ved vem vid även"""
)
