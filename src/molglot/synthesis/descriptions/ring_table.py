"""Ring systems that have a name, with their standard numbering."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from rdkit import Chem


@dataclass(frozen=True)
class NamedRing:
    """`shape` is a set of paths through the locants, and `heteroatoms` reads like "O1 N3".

    A mancude ring has as many double bonds as its hydro prefixes leave room for. Any other has
    only those that its shape marks with "=".
    """

    name: str
    shape: str
    heteroatoms: str
    mancude: bool

    @cached_property
    def elements(self) -> dict[str, str]:
        """Symbols by locant, in the order of the numbering."""
        locants = sorted(set(re.findall(r"\w+", self.shape)), key=locant_order)
        given = {at: symbol for symbol, at in re.findall(r"([A-Z])(\w+)", self.heteroatoms)}
        return {locant: given.get(locant, "C") for locant in locants}

    @cached_property
    def bonds(self) -> list[tuple[str, str]]:
        return [pair for path in self.shape.split() for pair in pairwise(re.split("[-=]", path))]

    @cached_property
    def double_bonds(self) -> list[tuple[str, str]]:
        return re.findall(r"(\w+)=(\w+)", self.shape)

    @cached_property
    def unsaturable(self) -> list[str]:
        """Where a neutral ring can have a double bond: not at O, S or a ring-fusion N."""
        return [
            locant
            for locant, symbol in self.elements.items()
            if symbol == "C" or (symbol == "N" and sum(locant in pair for pair in self.bonds) == 2)
        ]

    @cached_property
    def query(self) -> Chem.Mol:
        """The bare skeleton, with its atoms in the order of the numbering."""
        query = Chem.RWMol()
        index = {
            locant: query.AddAtom(Chem.AtomFromSmarts(f"[#{Chem.Atom(symbol).GetAtomicNum()};R]"))
            for locant, symbol in self.elements.items()
        }
        for one, other in self.bonds:
            count = query.AddBond(index[one], index[other])
            query.ReplaceBond(count - 1, Chem.BondFromSmarts("~"))
        return query.GetMol()

    @property
    def is_monocycle(self) -> bool:
        return len(self.bonds) == len(self.elements)


def locant_order(locant: str) -> tuple[int, str]:
    return int(locant.rstrip("ab")), locant


_FIVE = "1-2-3-4-5-1"
_SIX = "1-2-3-4-5-6-1"
_SEVEN = "1-2-3-4-5-6-7-1"

_FIXED = {
    "1-2-3-1": {"cyclopropane": "", "oxirane": "O1", "aziridine": "N1"},
    "1-2-3-4-1": {"cyclobutane": "", "oxetane": "O1", "azetidine": "N1", "thietane": "S1"},
    _FIVE: {
        "cyclopentane": "",
        "pyrrolidine": "N1",
        "oxolane": "O1",
        "thiolane": "S1",
        "pyrazolidine": "N1 N2",
        "imidazolidine": "N1 N3",
        "1,2-oxazolidine": "O1 N2",
        "1,3-oxazolidine": "O1 N3",
        "1,2-thiazolidine": "S1 N2",
        "1,3-thiazolidine": "S1 N3",
        "1,3-dioxolane": "O1 O3",
        "1,2-dithiolane": "S1 S2",
        "1,3-dithiolane": "S1 S3",
    },
    _SIX: {
        "cyclohexane": "",
        "piperidine": "N1",
        "oxane": "O1",
        "thiane": "S1",
        "piperazine": "N1 N4",
        "1,3-diazinane": "N1 N3",
        "morpholine": "O1 N4",
        "thiomorpholine": "S1 N4",
        "1,3-dioxane": "O1 O3",
        "1,4-dioxane": "O1 O4",
        "1,4-oxathiane": "O1 S4",
        "1,4-dithiane": "S1 S4",
    },
    _SEVEN: {
        "cycloheptane": "",
        "azepane": "N1",
        "oxepane": "O1",
        "1,4-diazepane": "N1 N4",
        "1,4-oxazepane": "O1 N4",
        "1,4-thiazepane": "S1 N4",
    },
    "1-2-3-4-5-6-7-8-1": {"cyclooctane": "", "azocane": "N1"},
    "1=2-3-4-5-1": {"cyclopentene": ""},
    "1=2-3-4-5-6-1": {"cyclohexene": ""},
    "1-2-3-4-5-6-1 1-7-4": {"norbornane": "", "7-oxabicyclo[2.2.1]heptane": "O7"},
    "1-2-3-4-5-6-1 1-7-8-4": {"bicyclo[2.2.2]octane": "", "quinuclidine": "N1"},
    "1-2-3-4-5-6-7-1 1-8-5": {"8-azabicyclo[3.2.1]octane": "N8"},
    "1-2-3-4-5-6-7-1 1-5": {"4-thia-1-azabicyclo[3.2.0]heptane": "N1 S4"},
    "1-2-3-4-5-6-7-8-1 1-6": {"5-thia-1-azabicyclo[4.2.0]octane": "N1 S5"},
    "1-2-3-4-5-6-7-8-1 1-9-5 3-10-7": {"adamantane": ""},
    "1-2-3-4-5-6-7-8-14-15-16-17-13-12-11-9-10-1 5-10 8-9 13-14": {"steroid": ""},
}

_MANCUDE = {
    _FIVE: {
        "pyrrole": "N1",
        "furan": "O1",
        "thiophene": "S1",
        "pyrazole": "N1 N2",
        "imidazole": "N1 N3",
        "1,2-oxazole": "O1 N2",
        "1,3-oxazole": "O1 N3",
        "1,2-thiazole": "S1 N2",
        "1,3-thiazole": "S1 N3",
        "1,2,3-triazole": "N1 N2 N3",
        "1,2,4-triazole": "N1 N2 N4",
        "1,2,4-oxadiazole": "O1 N2 N4",
        "1,2,5-oxadiazole": "O1 N2 N5",
        "1,3,4-oxadiazole": "O1 N3 N4",
        "1,2,3-thiadiazole": "S1 N2 N3",
        "1,2,4-thiadiazole": "S1 N2 N4",
        "1,2,5-thiadiazole": "S1 N2 N5",
        "1,3,4-thiadiazole": "S1 N3 N4",
        "tetrazole": "N1 N2 N3 N4",
    },
    _SIX: {
        "benzene": "",
        "pyridine": "N1",
        "pyran": "O1",
        "pyridazine": "N1 N2",
        "pyrimidine": "N1 N3",
        "pyrazine": "N1 N4",
        "1,2,4-triazine": "N1 N2 N4",
        "1,3,5-triazine": "N1 N3 N5",
        "1,4-dioxine": "O1 O4",
    },
    "1-2-3-3a-4-5-6-7-7a-1 3a-7a": {
        "indene": "",
        "indole": "N1",
        "isoindole": "N2",
        "1-benzofuran": "O1",
        "2-benzofuran": "O2",
        "1-benzothiophene": "S1",
        "indazole": "N1 N2",
        "benzimidazole": "N1 N3",
        "benzotriazole": "N1 N2 N3",
        "1,2-benzoxazole": "O1 N2",
        "1,3-benzoxazole": "O1 N3",
        "1,2-benzothiazole": "S1 N2",
        "1,3-benzothiazole": "S1 N3",
        "1,3-benzodioxole": "O1 O3",
        "2,1,3-benzoxadiazole": "N1 O2 N3",
        "2,1,3-benzothiadiazole": "N1 S2 N3",
        "pyrrolo[2,3-b]pyridine": "N1 N7",
        "pyrazolo[3,4-b]pyridine": "N1 N2 N7",
        "pyrazolo[4,3-c]pyridine": "N1 N2 N5",
        "pyrazolo[3,4-d]pyrimidine": "N1 N2 N5 N7",
        "imidazo[4,5-b]pyridine": "N1 N3 N4",
        "thieno[2,3-b]pyridine": "S1 N7",
        "thieno[2,3-c]pyridine": "S1 N6",
        "thieno[3,2-c]pyridine": "S1 N5",
        "[1,2]oxazolo[5,4-b]pyridine": "O1 N2 N7",
    },
    "1-2-3-4-4a-5-6-7-7a-1 4a-7a": {
        "cyclopenta[b]pyridine": "N1",
        "thieno[2,3-d]pyrimidine": "N1 N3 S7",
        "thieno[3,2-d]pyrimidine": "N1 N3 S5",
        "pyrrolo[2,3-d]pyrimidine": "N1 N3 N7",
    },
    "1-2-3-4-5-6-7-8-8a-1 4-8a": {
        "indolizine": "N4",
        "imidazo[1,2-a]pyridine": "N1 N4",
        "imidazo[1,5-a]pyridine": "N2 N4",
        "imidazo[1,2-a]pyrimidine": "N1 N4 N8",
        "[1,2,4]triazolo[4,3-a]pyridine": "N1 N2 N4",
    },
    "1-2-3-3a-4-5-6-7-8-1 3a-8": {
        "pyrazolo[1,5-a]pyridine": "N1 N8",
        "pyrazolo[1,5-a]pyrimidine": "N1 N4 N8",
        "[1,2,4]triazolo[1,5-a]pyrimidine": "N1 N3 N4 N8",
    },
    "1-2-3-4-5-6-1 5-7-8-9-4": {"purine": "N1 N3 N7 N9"},
    "1-2-3-3a-4-5-6-6a-1 3a-6a": {"cyclopenta[b]thiophene": "S1"},
    "1-2-3-4-5-6-7-7a-1 4-7a": {"pyrrolizine": "N4", "imidazo[2,1-b][1,3]thiazole": "S1 N4 N7"},
    "1-2-3-4-4a-5-6-7-8-8a-1 4a-8a": {
        "naphthalene": "",
        "quinoline": "N1",
        "isoquinoline": "N2",
        "cinnoline": "N1 N2",
        "quinazoline": "N1 N3",
        "quinoxaline": "N1 N4",
        "phthalazine": "N2 N3",
        "1,6-naphthyridine": "N1 N6",
        "1,8-naphthyridine": "N1 N8",
        "pyrido[2,3-d]pyrimidine": "N1 N3 N8",
        "pyrido[4,3-d]pyrimidine": "N1 N3 N6",
        "pteridine": "N1 N3 N5 N8",
        "chromene": "O1",
        "isochromene": "O2",
        "thiochromene": "S1",
        "1,4-benzodioxine": "O1 O4",
        "1,4-benzoxazine": "O1 N4",
        "1,4-benzothiazine": "S1 N4",
    },
    "1-2-3-4-5-5a-6-7-8-9-9a-1 5a-9a": {
        "1-benzazepine": "N1",
        "1-benzoxepine": "O1",
        "1,4-benzodiazepine": "N1 N4",
        "1,5-benzodiazepine": "N1 N5",
        "1,4-benzoxazepine": "O1 N4",
        "1,5-benzodioxepine": "O1 O5",
    },
    "1-2-3-4-4a-4b-5-6-7-8-8a-9-9a-1 4a-9a 4b-8a": {
        "fluorene": "",
        "carbazole": "N9",
        "pyrido[3,4-b]indole": "N2 N9",
    },
    "1-2-3-4-4a-10-10a-5-6-7-8-8a-9-9a-1 4a-9a 8a-10a": {
        "anthracene": "",
        "acridine": "N10",
        "xanthene": "O10",
    },
    "1-2-3-4-4a-5-5a-6-7-8-9-9a-10-10a-1 4a-10a 5a-9a": {
        "phenazine": "N5 N10",
        "phenoxazine": "O5 N10",
        "phenothiazine": "S5 N10",
    },
    "1-2-3-4-4a-4b-5-6-7-8-8a-9-10-10a-1 4a-10a 4b-8a": {"phenanthrene": ""},
}

# Rings with fixed bonds come first, so that piperidine is never called hexahydropyridine.
NAMED_RINGS = {
    name: NamedRing(name, shape, heteroatoms, mancude)
    for table, mancude in ((_FIXED, False), (_MANCUDE, True))
    for shape, rings in table.items()
    for name, heteroatoms in rings.items()
}

# Everyday names that keep the numbering of the systematic one.
TRIVIAL_NAMES = {
    "oxolane": "tetrahydrofuran",
    "oxane": "tetrahydropyran",
    "thiolane": "tetrahydrothiophene",
    "1,2-oxazole": "isoxazole",
    "1,3-oxazole": "oxazole",
    "1,2-thiazole": "isothiazole",
    "1,3-thiazole": "thiazole",
    "1,3-oxazolidine": "oxazolidine",
    "1,3-thiazolidine": "thiazolidine",
    "1-benzofuran": "benzofuran",
    "1-benzothiophene": "benzothiophene",
    "1,3-benzoxazole": "benzoxazole",
    "1,3-benzothiazole": "benzothiazole",
    "2H-1,3-benzodioxole": "1,3-benzodioxole",
    "2,3-dihydro-1H-indene": "indane",
    "2,3-dihydro-1H-indole": "indoline",
    "2,3-dihydro-1H-isoindole": "isoindoline",
    "3,4-dihydro-2H-chromene": "chromane",
    "3,4-dihydro-1H-isochromene": "isochromane",
    "1,2,3,4-tetrahydronaphthalene": "tetralin",
    "decahydronaphthalene": "decalin",
    "norbornane": "bicyclo[2.2.1]heptane",
}
