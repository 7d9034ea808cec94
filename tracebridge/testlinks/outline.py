"""What is asked about a production file again and again, worked out once."""

from collections.abc import Mapping

from tracebridge.testlinks.conventions import module_name
from tracebridge.testlinks.project import File, Scope
from tracebridge.testlinks.resolving import Resolver
from tracebridge.text.tokens import terms

# A file with fewer calls than this is an interface, a list of constants or a plain holder of data.
FEWEST_CALLS = 5


class Outline:
    def __init__(
        self, file: File, units: list[Scope], resolver: Resolver, rarity: Mapping[str, float]
    ) -> None:
        name = module_name(file.path)
        name_terms = terms(name)
        self.term = name_terms[-1] if name_terms else ""
        whole = sum(rarity.get(term, 1) for term in name_terms)
        self.name_weights = {term: rarity.get(term, 1) / whole for term in name_terms}
        # For each function, the term that stands for its whole name.
        self.function_terms = {item.name_terms.rpartition(" ")[2] for item in file.facts.definitions} - {""}
        self.logic = min(1, sum(item.uses.count("(") for item in file.facts.definitions) / FEWEST_CALLS)
        bases = (base.file for unit in units for base in resolver.ancestors(unit))
        self.ancestors = dict.fromkeys(base for base in bases if base is not file)
        self.vocabulary = (
            units[0].definition.counts.keys()
            if len(units) == 1
            else {term for unit in units for term in unit.definition.counts}
        )
