"""Named groups, linkers and counter-ions, and where they occur in a molecule."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from rdkit import Chem

from molglot.synthesis.descriptions.stereo import CipLabels


@dataclass(frozen=True)
class Fragment:
    """A named piece. Its first `*` is the atom it hangs from; a linker's second is the next one."""

    smiles: str
    names: tuple[str, ...]

    @cached_property
    def molecule(self) -> Chem.Mol:
        return Chem.MolFromSmiles(self.smiles)

    @cached_property
    def ends(self) -> list[int]:
        return [atom.GetIdx() for atom in self.molecule.GetAtoms() if not atom.GetAtomicNum()]

    @cached_property
    def isotopes(self) -> dict[int, int]:
        """The mass number of each of its own atoms, 0 where natural."""
        atoms = self.molecule.GetAtoms()
        return {atom.GetIdx(): atom.GetIsotope() for atom in atoms if atom.GetAtomicNum()}

    @cached_property
    def query(self) -> Chem.Mol:
        """Matches the fragment only where nothing else is attached to it."""
        query = Chem.RWMol(self.molecule)
        for atom in self.molecule.GetAtoms():
            exact = (
                f"[#{atom.GetAtomicNum()};D{atom.GetDegree()};{atom.GetFormalCharge():+};"
                f"H{atom.GetTotalNumHs(includeNeighbors=True)};{'R' if atom.IsInRing() else 'R0'}]"
            )
            pattern = exact if atom.GetAtomicNum() else self._neighbour_pattern(atom)
            query.ReplaceAtom(atom.GetIdx(), Chem.AtomFromSmarts(pattern))
        return query.GetMol()

    def _neighbour_pattern(self, end: Chem.Atom) -> str:
        """What a linker may touch, so that no urea is called an amide, nor anhydride an ester."""
        terminals = {self.molecule.GetAtomWithIdx(i).GetNeighbors()[0].GetIdx() for i in self.ends}
        if len(terminals) == 1:
            return "*"
        [terminal] = end.GetNeighbors()
        if any(bond.GetBondType() == Chem.BondType.DOUBLE for bond in terminal.GetBonds()):
            return "[#6]"
        return "[!$(C=O);!#15]" if terminal.GetSymbol() == "O" else "*"


_RADICALS = {
    "*C": "methyl",
    "*CC": "ethyl",
    "*CCC": "propyl|n-propyl",
    "*C(C)C": "isopropyl",
    "*CCCC": "butyl|n-butyl",
    "*CC(C)C": "isobutyl",
    "*C(C)CC": "sec-butyl",
    "*C(C)(C)C": "tert-butyl",
    "*CCCCC": "pentyl|n-pentyl",
    "*CCC(C)C": "isopentyl",
    "*CC(C)(C)C": "neopentyl",
    "*CCCCCC": "hexyl|n-hexyl",
    "*C=C": "vinyl|ethenyl",
    "*CC=C": "allyl",
    "*C(=C)C": "isopropenyl",
    "*CC=C(C)C": "prenyl",
    "*C#C": "ethynyl",
    "*CC#C": "propargyl",
    "*=C": "methylidene",
    "*=C(C)C": "isopropylidene",
    "*C1CC1": "cyclopropyl",
    "*C1CCC1": "cyclobutyl",
    "*C1CCCC1": "cyclopentyl",
    "*C1CCCCC1": "cyclohexyl",
    "*c1ccccc1": "phenyl",
    "*Cc1ccccc1": "benzyl",
    "*C(=O)c1ccccc1": "benzoyl",
    "*Oc1ccccc1": "phenoxy",
    "*OCc1ccccc1": "benzyloxy",
    "*C(F)F": "difluoromethyl",
    "*C(F)(F)F": "trifluoromethyl",
    "*CC(F)(F)F": "2,2,2-trifluoroethyl",
    "*CCl": "chloromethyl",
    "*C(Cl)(Cl)Cl": "trichloromethyl",
    "*C([2H])([2H])[2H]": "trideuteriomethyl",
    "*O": "hydroxy|hydroxyl",
    "*=O": "oxo",
    "*OO": "hydroperoxy",
    "*OC": "methoxy",
    "*OCC": "ethoxy",
    "*OCCC": "propoxy",
    "*OC(C)C": "isopropoxy",
    "*OCCCC": "butoxy",
    "*OC(C)(C)C": "tert-butoxy",
    "*OC(F)F": "difluoromethoxy",
    "*OC(F)(F)F": "trifluoromethoxy",
    "*CO": "hydroxymethyl",
    "*CCO": "2-hydroxyethyl",
    "*COC": "methoxymethyl",
    "*CCOC": "2-methoxyethyl",
    "*C=O": "formyl",
    "*C(C)=O": "acetyl",
    "*C(=O)CC": "propanoyl",
    "*OC(C)=O": "acetoxy",
    "*C(=O)O": "carboxyl|carboxylic acid",
    "*C(=O)[O-]": "carboxylate",
    "*CC(=O)O": "carboxymethyl",
    "*C(=O)OC": "methoxycarbonyl",
    "*C(=O)OCC": "ethoxycarbonyl",
    "*C(=O)OC(C)(C)C": "tert-butoxycarbonyl",
    "*C(N)=O": "carbamoyl",
    "*C(=O)NC": "methylcarbamoyl",
    "*C(=O)N(C)C": "dimethylcarbamoyl",
    "*C#N": "cyano|nitrile",
    "*CC#N": "cyanomethyl",
    "*N": "amino",
    "*CN": "aminomethyl",
    "*NC": "methylamino",
    "*NCC": "ethylamino",
    "*N(C)C": "dimethylamino",
    "*N(CC)CC": "diethylamino",
    "*[N+](C)(C)C": "trimethylammonium",
    "*NC=O": "formamido",
    "*NC(C)=O": "acetamido",
    "*NC(N)=O": "ureido",
    "*NN": "hydrazinyl",
    "*=N": "imino",
    "*=NO": "hydroxyimino",
    "*C(=N)N": "carbamimidoyl",
    "*NC(=N)N": "carbamimidamido",
    "*N=O": "nitroso",
    "*[N+](=O)[O-]": "nitro",
    "*N=[N+]=[N-]": "azido",
    "*N=C=S": "isothiocyanato",
    "*S": "sulfanyl|thiol",
    "*=S": "thioxo",
    "*SC": "methylsulfanyl|methylthio",
    "*SCC": "ethylsulfanyl|ethylthio",
    "*S(C)(=O)=O": "methylsulfonyl|methanesulfonyl",
    "*S(=O)(=O)CC": "ethylsulfonyl",
    "*S(N)(=O)=O": "sulfamoyl",
    "*S(=O)(=O)N(C)C": "dimethylsulfamoyl",
    "*NS(C)(=O)=O": "methanesulfonamido",
    "*S(=O)(=O)O": "sulfo|sulfonic acid",
    "*S(=O)(=O)[O-]": "sulfonate",
    "*OS(=O)(=O)O": "sulfooxy",
    "*P(=O)(O)O": "phosphono",
    "*OP(=O)(O)O": "phosphonooxy",
    "*[Si](C)(C)C": "trimethylsilyl",
}
_OTHER_GROUPS = {
    "*F": "fluoro group|fluorine atom",
    "*Cl": "chloro group|chlorine atom",
    "*Br": "bromo group|bromine atom",
    "*I": "iodo group|iodine atom",
    "*[2H]": "deuterium atom",
    "*[3H]": "tritium atom",
    "*[O-]": "oxido group (O-)|negatively charged oxygen atom",
    "*[S-]": "thiolate group (S-)",
    "*[NH3+]": "protonated amino group (NH3+)|ammonium group (NH3+)",
    "*[NH2+]C": "protonated methylamino group",
    "*[NH+](C)C": "protonated dimethylamino group",
    "*[NH+](CC)CC": "protonated diethylamino group",
    "*=[NH2+]": "protonated imino group (=NH2+)",
    "*OS(=O)(=O)[O-]": "sulfate group (-OSO3 with charge -1)",
    "*OP(=O)([O-])O": "phosphate group (-OPO3H with charge -1)",
    "*OP(=O)([O-])[O-]": "phosphate group (-OPO3 with charge -2)",
    "*OP(=O)(O)OP(=O)(O)O": "diphosphate group (-OP2O6H3)",
    "*OP(=O)([O-])OP(=O)([O-])[O-]": "diphosphate group (-OP2O6 with charge -3)",
    "*OP(=O)(O)OP(=O)(O)OP(=O)(O)O": "triphosphate group (-OP3O9H4)",
    "*OP(=O)([O-])OP(=O)([O-])OP(=O)([O-])[O-]": "triphosphate group (-OP3O9 with charge -4)",
}
_METHYLENE_RUNS = {
    "*C*": "methylene group|CH2 group",
    "*CC*": "ethylene linker (-CH2CH2-)|run of two CH2 groups",
    "*CCC*": "trimethylene linker|run of three CH2 groups",
    "*CCCC*": "tetramethylene linker|run of four CH2 groups",
    "*CCCCC*": "pentamethylene linker|run of five CH2 groups",
    "*CCCCCC*": "hexamethylene linker|run of six CH2 groups",
}
# An unsymmetrical linker's name says which end comes first.
_FUNCTIONAL_LINKERS = {
    "*O*": "oxygen atom|oxygen bridge",
    "*S*": "sulfur atom|sulfur bridge",
    "*SS*": "disulfide bridge",
    "*N*": "NH group|NH bridge",
    "*N(C)*": "N-methyl nitrogen|N(CH3) group",
    "*[NH2+]*": "protonated secondary amine (-NH2+-)",
    "*NN*": "hydrazine linker (-NH-NH-)",
    "*N=N*": "azo linker (-N=N-)",
    "*C#C*": "acetylene linker|ethynylene linker",
    "*C(F)(F)*": "difluoromethylene group|CF2 group",
    "*C(=O)*": "carbonyl group|carbonyl linker",
    "*C(=S)*": "thiocarbonyl group",
    "*C(=O)N*": "amide linker (-CO-NH-)|secondary amide (carbonyl first)",
    "*NC(=O)*": "amide linker (-NH-CO-)|secondary amide (nitrogen first)",
    "*C(=O)N(C)*": "N-methyl amide (carbonyl first)",
    "*N(C)C(=O)*": "N-methyl amide (nitrogen first)",
    "*C(=O)O*": "ester linker (-CO-O-)|ester (carbonyl first)",
    "*OC(=O)*": "ester linker (-O-CO-)|ester (oxygen first)",
    "*C(=O)S*": "thioester linker (-CO-S-)",
    "*SC(=O)*": "thioester linker (-S-CO-)",
    "*NC(=O)N*": "urea linker (-NH-CO-NH-)|urea linker",
    "*NC(=O)N(C)*": "N-methylurea linker (-NH-CO-N(CH3)-)",
    "*N(C)C(=O)N*": "N-methylurea linker (-N(CH3)-CO-NH-)",
    "*NC(=S)N*": "thiourea linker (-NH-CS-NH-)|thiourea linker",
    "*NC(=O)O*": "carbamate linker (-NH-CO-O-)",
    "*OC(=O)N*": "carbamate linker (-O-CO-NH-)",
    "*NC(=O)C(=O)N*": "oxalamide linker (-NH-CO-CO-NH-)",
    "*C(=O)NN*": "hydrazide linker (-CO-NH-NH-)",
    "*NNC(=O)*": "hydrazide linker (-NH-NH-CO-)",
    "*C(=O)NNC(=O)*": "diacylhydrazine linker (-CO-NH-NH-CO-)",
    "*S(=O)*": "sulfinyl group",
    "*S(=O)(=O)*": "sulfonyl group|sulfonyl linker (-SO2-)",
    "*S(=O)(=O)N*": "sulfonamide linker (-SO2-NH-)|secondary sulfonamide (sulfur first)",
    "*NS(=O)(=O)*": "sulfonamide linker (-NH-SO2-)|secondary sulfonamide (nitrogen first)",
    "*S(=O)(=O)N(C)*": "N-methyl sulfonamide (sulfur first)",
    "*N(C)S(=O)(=O)*": "N-methyl sulfonamide (nitrogen first)",
    "*OP(=O)(O)O*": "phosphodiester linker (-O-PO(OH)-O-)",
    "*OP(=O)([O-])O*": "deprotonated phosphodiester linker",
    "*OP(=O)(O)OP(=O)(O)O*": "diphosphate linker (-O-PO(OH)-O-PO(OH)-O-)",
    "*OP(=O)([O-])OP(=O)([O-])O*": "doubly deprotonated diphosphate linker",
}
# Keys are canonical SMILES.
_SPECIES = {
    "O": "water molecule",
    "N": "ammonia molecule",
    "C": "methane molecule",
    "Cl": "hydrogen chloride molecule",
    "Br": "hydrogen bromide molecule",
    "[H+]": "proton",
    "[Li+]": "lithium cation",
    "[Na+]": "sodium cation",
    "[K+]": "potassium cation",
    "[Mg+2]": "magnesium dication",
    "[Ca+2]": "calcium dication",
    "[Zn+2]": "zinc dication",
    "[NH4+]": "ammonium cation",
    "[OH-]": "hydroxide anion",
    "[F-]": "fluoride anion",
    "[Cl-]": "chloride anion",
    "[Br-]": "bromide anion",
    "[I-]": "iodide anion",
    "O=[N+]([O-])[O-]": "nitrate anion",
    "O=S(=O)([O-])[O-]": "sulfate dianion",
    "CC(=O)[O-]": "acetate anion",
}


def _fragments(table: dict[str, str], suffix: str = "") -> list[Fragment]:
    return [
        Fragment(smiles, tuple(name + suffix for name in names.split("|")))
        for smiles, names in table.items()
    ]


GROUPS = _fragments(_RADICALS, " group") + _fragments(_OTHER_GROUPS)
METHYLENE_RUNS = _fragments(_METHYLENE_RUNS)
LINKERS = METHYLENE_RUNS + _fragments(_FUNCTIONAL_LINKERS)
SPECIES = _fragments(_SPECIES)


@dataclass(frozen=True)
class Occurrence:
    fragment: Fragment
    atoms: tuple[int, ...]

    @property
    def exit(self) -> tuple[int, int]:
        """A linker's last atom, and the atom that it leads to."""
        end = self.fragment.ends[1]
        last = self.fragment.molecule.GetAtomWithIdx(end).GetNeighbors()[0].GetIdx()
        return self.atoms[last], self.atoms[end]


def find_fragments(
    molecule: Chem.Mol, fragments: Iterable[Fragment], labels: CipLabels
) -> dict[tuple[int, int], list[Occurrence]]:
    """Occurrences by the bond that enters them, as (outside atom, first atom).

    A name says nothing of stereochemistry or stray isotopes, so pieces with either are left out.
    """
    isotopes = [atom.GetIsotope() for atom in molecule.GetAtoms()]
    stereo = {*labels.atoms, *(atom for bond in labels.bonds for atom in bond)}
    found = defaultdict(list)
    for fragment in fragments:
        for atoms in molecule.GetSubstructMatches(fragment.query, uniquify=False, maxMatches=10**6):
            if all(
                atoms[index] not in stereo and isotopes[atoms[index]] == isotope
                for index, isotope in fragment.isotopes.items()
            ):
                found[atoms[0], atoms[1]].append(Occurrence(fragment, atoms))
    return found
