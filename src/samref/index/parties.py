"""The party abbreviations that follow a politician's name in brackets: "Kari Berg (H)"."""

# Rødt's "R" is absent, since Norwegian news also uses it for US Republicans.
_NORWEGIAN_PARTIES = {
    "A": "Arbeiderpartiet",
    "Ap": "Arbeiderpartiet",
    "FrP": "Fremskrittspartiet",
    "Frp": "Fremskrittspartiet",
    "H": "Høyre",
    "KrF": "Kristelig Folkeparti",
    "Krf": "Kristelig Folkeparti",
    "MDG": "Miljøpartiet De Grønne",
    "Sp": "Senterpartiet",
    "SV": "Sosialistisk Venstreparti",
    "V": "Venstre",
}
_SWEDISH_PARTIES = {
    "C": "Centerpartiet",
    "FP": "Folkpartiet",
    "KD": "Kristdemokraterna",
    "KDS": "Kristdemokraterna",
    "L": "Liberalerna",
    "M": "Moderaterna",
    "MP": "Miljöpartiet",
    "S": "Socialdemokraterna",
    "SD": "Sverigedemokraterna",
    "V": "Vänsterpartiet",
}


def get_party_name(abbreviation: str, language_code: str) -> str | None:
    """Older Swedish texts use lower case. In Norwegian, case separates "Ap" from the agency AP."""
    if language_code == "sv":
        return _SWEDISH_PARTIES.get(abbreviation.upper())
    return _NORWEGIAN_PARTIES.get(abbreviation)
