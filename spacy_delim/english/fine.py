"""Finer counts than Lu's: kinds of clause and of noun modifier. Patterns here see function tags."""

from .dependencies.nodes import NEVER_PASSIVE

BE_OR_GET = "am|is|are|was|were|be|been|being|[’']m|[’']re|[’']s|get|gets|got|gotten|getting"
_AUXILIARY = f"(/^VB/ < /(?i)^({BE_OR_GET})$/)"
_HAS = "(/^VB/ < /(?i)^[’']s$/)"
_PERFECT = f"> (__ < {_HAS}) [< NP | < (VBN < /(?i)^({'|'.join(sorted(NEVER_PASSIVE))})$/)]"
_ADVERBIAL = "/^SBAR-(.*-)?(ADV|TMP|PRP|LOC|MNR|DIR)/"
_NOMINAL = "@NP|NML|NX|WHNP"
_BEFORE_NOUN = f"> {_NOMINAL} $++ /^(NN|NML|NX)/"
_AFTER_NOUN = "> @NP $-- @NP !$-- CC|CONJP"
_INFINITIVE = "(@VP [< TO | <, (@VP < TO)])"
_RELATIVE = f"@SBAR {_AFTER_NOUN} !== {_ADVERBIAL} [< /^WH/ | <, @S | < (IN < /(?i)^that$/)]"

DEFINITIONS = {
    "passives": [
        f"@VP < (VBN !< /(?i)^(been|got)$/) ![{_PERFECT}] [> (@VP|SQ|SINV < {_AUXILIARY}) "
        f"| > (@VP < CC !< /^VB/ > (@VP|SQ|SINV < {_AUXILIARY}))]"
    ],
    "relative_clauses": [f"{_RELATIVE} !<: (@S < {_INFINITIVE})"],
    "adverbial_clauses": [f"{_ADVERBIAL} !> @SBAR !< (@SBAR $ CC)", f"@SBAR $ CC > {_ADVERBIAL}"],
    "complement_clauses": [
        f"@SBAR !== {_ADVERBIAL} [> @VP|ADJP|PP | == /-(SBJ|PRD)/ | > @NP $- /^NN/ <, IN]"
    ],
    "adjective_modifiers": [f"@JJ|JJR|JJS|ADJP {_BEFORE_NOUN}", f"@ADJP {_AFTER_NOUN}"],
    "noun_modifiers": [f"/^(NNS?|NML)$/ > {_NOMINAL} $+ /^(NN|NML|NX|JJ|ADJP|HYPH)/ $++ /^NN/"],
    "possessive_modifiers": [r"/^W?(PR)?P\$$/", "POS"],
    "prepositional_modifiers": [f"@PP {_AFTER_NOUN}"],
    "participle_modifiers": [f"VBG|VBN {_BEFORE_NOUN}", f"@VP {_AFTER_NOUN}"],
    "infinitive_modifiers": [
        f"@S|SBAR > (@NP !$- (IN < /(?i)^in$/ . order)) $-- /^N/ "
        f"[< {_INFINITIVE} | <: (@S < {_INFINITIVE})]"
    ],
    "appositives": ["@NP > (@NP !< CC|CONJP) $- (/^(,|:|-LRB-)$/ $- (@NP >, @NP))"],
}
# Without function tags these two cannot be told apart.
NEED_FUNCTIONS = ("adverbial_clauses", "complement_clauses")
