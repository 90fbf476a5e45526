"""Holds the words of an order's line against the catalogue. They never choose a product, but can refuse one."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import product

from rapidfuzz import fuzz

from rightpack.orders.model import Level
from rightpack.orders.strengths import gives_several_strengths, has_number, stated_strengths


def _by_word(**groups: str) -> dict[str, str]:
    return {word: name for name, words in groups.items() for word in words.split()}


_FORMS = _by_word(
    tablet="tablet tablets tab tabs tbl tablette tabletten filmtabletten fta caplet caplets comprimidos comprimes",
    capsule="capsule capsules cap caps kapsel kapseln hartkapseln capsulas gelules",
    cream="cream creme crema",
    ointment="ointment oint salbe",
    liquid="syrup elixir saft drops tropfen spray",
    injection="injection inj infusion syringe syringes pen pens vial vials ampoule ampoules",
    suppository="suppository suppositories supp zapfchen",
    patch="patch patches pflaster",
    inhaler="inhaler inhalation",
)
# Each makes another medicine of the same name and strength.
_VARIANTS = _by_word(
    slow="xr sr mr er cr xl la retard retardtabletten retardkapseln prolonged modified extended sustained slow",
    forte="forte",
    combined="plus duo comp hct",
)
# A catalogue's name may have one of these where an order leaves it out, but not the other way round.
_SPECIAL_MAKES = _by_word(
    chewable="chewable chew kautabletten",
    dispersible="dispersible orodispersible odt soluble schmelztabletten",
    effervescent="effervescent brausetabletten",
    sublingual="sublingual",
    junior="junior paediatric pediatric infant kids",
)
# These do not say which form it is, except that it is no tablet or capsule.
_NOT_SOLID = re.compile(r"\b(?:solution|soln|suspension|susp|liquid|losung|gel|lotion|granules)\b|/ ?[\d.,]{0,5} ?ml\b")
_SALTS = _by_word(
    hydrochloride="hydrochloride hydrochlorid hcl",
    sodium="sodium natrium",
    potassium="potassium kalium",
    sulfate="sulfate sulphate",
    besilate="besilate besylate",
    mesilate="mesilate mesylate",
    tartrate="tartrate tartrat",
    succinate="succinate succinat",
) | {salt: salt for salt in ("calcium", "magnesium", "acetate", "maleate", "citrate", "phosphate", "fumarate")}
_FILLERS = frozenset(
    re.findall(
        r"\w+",
        """and for with the per oral film coated release gastro resistant hard soft chewable dispersible powder gel
        solution soln suspension susp liquid losung
        pack packs box boxes carton cartons bottle bottles sheet sheets strip strips blister blisters case cases each
        unit units dose doses mcg gram grams microgram micrograms milligram milligrams stuck stk pcs usp generic
        monohydrate trihydrate acid""",
    )
)
_KNOWN_WORDS = {*_FORMS, *_VARIANTS, *_SPECIAL_MAKES, *_SALTS, *_FILLERS}
_SHORTEST_NAME, _SHORTEST_ABBREVIATION, _SHORTEST_INGREDIENT = 3, 4, 7
_ALIKE_SPELLING = 70  # of 100, as hydralazine and hydroxyzine are
_PERSON = re.compile(r"\W*(?:[^\W\d_a-z][^\W\d_]*\W+){1,3}[^\W\d_a-z][^\W\d_]*\W*")  # "Jane Doe", "DOE, J."
# How the names of ingredients end, and those of people and makers hardly ever do.
_INGREDIENT = re.compile(
    r"\w{2,}(?:profen|fenac|coxib|[cs]illin|m[yi]cin|oxacin|cyclin|azol|olol|alol|pril|sartan|statin|dipin|tidin|tadin"
    r"|thiazid|semid|azepam|azolam|oxetin|pram|triptan|setron|formin|gliptin|flozin|parin|xaban|farin|tinib|[uia]mab"
    r"|[aio]vir|amol|adol|codon|morphin|[sn]olon|[ai]son(?=e)|cain|ephrin|edrin|izin|azin|apin|pentin|thyroxin)[eao]?"
    r"|codeine?|[ck][ao]ffeine?|aspirin|lysine?|insulin|hctz"
)
_JOINED = re.compile(r"(?<![^\W_])([^\W\d_]+)(?=( ?[/&+] ?| (?:and|with|und|mit|con|et) |-| )([^\W\d_]+))")
_ENDINGS = ("", "e", "a", "o", "s", "um", "as", "is")  # of one word in several languages
_THINGS = (
    "|".join(word for word, form in _FORMS.items() if form != "liquid") + "|st|stk|stuck|pcs|pack|pk|ct|count|sachets"
)
_PACK_SIZE = re.compile(
    r"(?<![\w.,/])(?P<sheets>\d{1,3}) ?[x\xd7] ?(?P<each>\d{1,4})(?![\d.,%]| ?(?:m?g|mcg|ml|iu|cm|mm)\b)"
    r"|(?:(?<![a-z])[x\xd7#*]|(?<=g)x|\b(?:pack|box|carton|bottle) (?:of|size:?)|\bpk|\b[bc]/|\bno?(?=\d\d)"
    r"|[(\[](?=\d+[)\]])) ?(?P<after>\d{1,5})"
    r"(?![\d%]|[.,]\d| ?(?:[x\xd7]|m?g|mcg|ml|iu|cm|mm)\b)"
    rf"|(?<![\w.,/])(?P<before>\d{{1,5}})(?:'?s| ?(?:/|per ) ?(?:box|pack|carton|bottle)"
    rf"| ?(?:(?:film.coated |hard )?(?:{_THINGS})))\b"
    rf"|(?:\b(?:{_THINGS})|\d ?mg)(?:,| -)? (?P<last>\d{{1,4}})$"
    r"|(?<![\w.,/])(?<!/ )(?<!per )(?<!in )(?P<amount>\d{1,5}) ?(?P<measure>ml|g)\b(?! ?/)"
)
# The "40" of "Norvatel 40 tabs" may be a strength or a count.
_BARE_NUMBER = re.compile(rf"^[^\d#(\[*]*[^\W\d_]{{3}} (\d{{1,4}}(?:[.,]\d\d?)?)(?:$|,? (?:{_THINGS})\b|, )")
# "Co-", "+ codeine" and the suffixes of cold remedies each add an ingredient.
_ADDITION = re.compile(r"^co-|(?<=[a-z]{3})(?<!vitamin)(?<!vit)[ -](?:d|dm)(?= |$)|\+ ?[a-z]{4}")


def names_another_medicine(
    descriptions: Sequence[str], names: Sequence[str], catalogued: Collection[str], maybe_personal: Collection[str]
) -> bool:
    """Whether some descriptions name a medicine, and none names this one.

    A message may give brand and ingredient. `names` are those of the product, and `catalogued` the `leading_word` of
    every product's. Only the descriptions in `maybe_personal` are passed over if they look like a person's name.
    """
    scripts = {_script(word) for name in names for word in _name_words(name)}
    naming = [
        (words, described)
        for words in descriptions
        if (described := [word for word in _name_words(words) if _script(word) in scripts])
        and not (words in maybe_personal and may_be_a_person(words, catalogued))
    ]
    return bool(naming) and not any(_is_named(*each, name, catalogued) for each in naming for name in names)


def contradicts_form(description: str, name: str) -> bool:
    described, named = ({_FORMS[word] for word in _words(text) if word in _FORMS} for text in (description, name))
    if described and named:
        return described.isdisjoint(named)
    is_fluid, is_named_fluid = (bool(_NOT_SOLID.search(_folded(text))) for text in (description, name))
    is_solid = bool(described or named) and (described or named) <= {"tablet", "capsule"}
    return is_solid and is_fluid != is_named_fluid and is_fluid == bool(named)


def adds_to_the_medicine(description: str, names: Sequence[str], catalogued: Collection[str]) -> bool:
    """Whether it gives a special make, a salt or an added ingredient that none of the product's names has."""
    named = " ".join(names)
    makes, listed = (
        {_SPECIAL_MAKES[word] for word in _words(text) if word in _SPECIAL_MAKES} for text in (description, named)
    )
    is_combined = any(_ADDITION.search(_folded(name)) or _is_combination(name) for name in names)
    is_added = _ADDITION.search(_folded(description)) or gives_several_strengths(description)
    if _joins_another_ingredient(description, names, catalogued) or _gives_another_salt(description, named):
        return True
    return bool(makes - listed) or bool(is_added and not is_combined and stated_strengths(named))


def other_bare_number(description: str, name: str, units_per_pack: Collection[int | None]) -> str | None:
    """A number without a unit after the medicine, if it is neither in the name nor the count of any of its packs."""
    found = _BARE_NUMBER.match(_folded(description))
    if not found or stated_strengths(description) or not stated_strengths(name):
        return None
    number = found[1].replace(",", ".")
    is_a_count = number.isdigit() and (int(number) in units_per_pack or None in units_per_pack)
    return None if is_a_count or has_number(name, number) else number


def other_pack_size(description: str, level: Level, name: str) -> str | None:
    """The words for a pack size, if the description gives sizes and neither the level nor the name has one of them."""
    sizes = _pack_sizes(description, level.measure)
    known = {level.units_per_pack, level.inner_packs, level.inner and level.inner.units_per_pack}
    known = {*known, *_pack_sizes(name, level.measure)} if not level.units_per_pack else known
    return next(iter(sizes.values())) if sizes and any(known) and known.isdisjoint(sizes) else None


def claims(description: str, names: Sequence[str]) -> str:
    """What the description says of the product, without any other word: one might be a patient's name."""
    own = [word for name in names for word in _name_words(name)]
    telling = {*_FORMS, *_VARIANTS, *_SPECIAL_MAKES, *_SALTS}
    words = [
        word for word in _words(description) if word in telling or _NOT_SOLID.fullmatch(word) or _is_among(word, own)
    ]
    is_plain = len(_name_words(description)) < 2 and "co" not in _words(description)
    if words and not is_plain and any(map(_second_ingredients, names)):
        words[0] = f"co-{words[0]}"  # in place of its further ingredient, which may be spelt in another way
    if words and (bare := _BARE_NUMBER.match(_folded(description))) and not stated_strengths(description):
        words.insert(1, bare[1])
    sizes = [
        f"x {count}" if (count := found["after"] or found["before"] or found["last"]) else found[0]
        for found in _PACK_SIZE.finditer(_folded(description))
    ]
    return ", ".join(filter(None, [" ".join(words), *stated_strengths(description), *sizes]))


def may_be_a_person(description: str, catalogued: Collection[str]) -> bool:
    """Whether it has the form of a person's name, and no word that tells of a medicine."""
    words = _words(description)
    is_a_medicine = leading_word(description) in catalogued or any(map(_INGREDIENT.fullmatch, words))
    return bool(_PERSON.fullmatch(description)) and _KNOWN_WORDS.isdisjoint(words) and not is_a_medicine


def leading_word(name: str) -> str | None:
    """The first word that can name a medicine, without case or accents."""
    return next(iter(_name_words(name)), None)


def are_alike(name: str, other: str) -> bool:
    """Whether either name, in any script, begins with a word that the other has, or has with a few other letters."""
    ours, theirs = (
        [word for word in _words(each) if word not in _KNOWN_WORDS] or _words(each) for each in (name, other)
    )
    pairs = [*product(ours[:1], theirs), *product(theirs[:1], ours)]
    return any(fuzz.ratio(*pair) >= _ALIKE_SPELLING for pair in pairs)


def _is_combination(name: str) -> bool:
    """Whether it may name several ingredients."""
    return len(_name_words(name)) > 1 or len(stated_strengths(name)) > 1 or gives_several_strengths(name)


def _second_ingredients(text: str, catalogued: Collection[str] = ()) -> list[str]:
    """The words that are joined to a name as a further ingredient is. After a hyphen or a space a maker may stand."""
    text = re.sub(r"(?<=\w) (\w+)", lambda word: "" if word[1] in _SALTS else word[0], _folded(text))
    return [
        second
        for first, joint, second in _JOINED.findall(text)
        if _name_words(first) and _name_words(second)
        if joint not in ("-", " ")
        or (_INGREDIENT.fullmatch(second) and (joint == "-" or _INGREDIENT.fullmatch(first)))
        or second in catalogued
    ]


def _joins_another_ingredient(description: str, names: Sequence[str], catalogued: Collection[str]) -> bool:
    """Whether it is a combination such as "Norvatel/Zembrolin", and the product is only one part of that."""
    own = [word for name in names for word in _name_words(name)]
    if any(_second_ingredients(name) or _ADDITION.search(_folded(name)) or _has_several_parts(name) for name in names):
        return False
    seconds, first = _second_ingredients(description, catalogued), leading_word(description) or ""
    if not any(_is_among(word, own) for word in _name_words(description)):
        return False
    if _is_among(first, own):
        return not all(_is_among(word, own) for word in seconds)
    return any(_is_among(word, own) for word in _second_ingredients(description))


def _has_several_parts(text: str) -> bool:
    is_marked = any(_VARIANTS.get(word) == "combined" or word == "co" for word in _words(text))
    return is_marked or len(stated_strengths(text)) > 1 or gives_several_strengths(text)


def _leaves_out_an_ingredient(description: str, name: str) -> bool:
    is_plain = len(_name_words(description)) == 1 and not _has_several_parts(description)
    return is_plain and bool(stated_strengths(description)) and bool(_second_ingredients(name))


def _gives_another_salt(description: str, name: str) -> bool:
    described, named = ({_SALTS[word] for word in _words(text) if word in _SALTS} for text in (description, name))
    return not (described <= named or named <= described)


def _is_named(description: str, described: Sequence[str], name: str, catalogued: Collection[str]) -> bool:
    named = _name_words(name)
    if not named or not (_is_among(described[0], named) or any(_is_among(word, named[:1]) for word in described)):
        return False
    # The name of another enrolled product is no abbreviation.
    is_shortened = not any(_is_among(word, described[:1]) for word in named)
    if is_shortened and described[0] in catalogued and _is_among(described[0], named):
        return False
    if _leaves_out_an_ingredient(description, name):
        return False
    # "Amlodipine/valsartan" is not "Amlodipine/benazepril", and no maker's name makes two medicines one.
    unshared = (
        [word for word in ours if len(word) >= _SHORTEST_INGREDIENT and not _shares_a_beginning(word, theirs)]
        for ours, theirs in ((described, named), (named, described))
    )
    stated, listed = ({_VARIANTS[word] for word in _words(text) if word in _VARIANTS} for text in (description, name))
    return not all(unshared) and (stated == listed or (stated < listed and not stated_strengths(description)))


def _is_among(word: str, others: Sequence[str]) -> bool:
    """Whether the word is one of the others, perhaps cut short as "paracet" is, or with another language's ending.

    It may be longer still only if it completes the name of an ingredient.
    """
    return any(
        word[len(other) :] in _ENDINGS or (_INGREDIENT.fullmatch(word) and not _INGREDIENT.fullmatch(other))
        for other in others
        if _shares_a_beginning(word, [other])
    )


def _shares_a_beginning(word: str, others: Sequence[str]) -> bool:
    pairs = (sorted((word, other), key=len) for other in others)
    return any(a == b or (len(a) >= _SHORTEST_ABBREVIATION and b.startswith(a)) for a, b in pairs)


def _pack_sizes(text: str, measure: str | None) -> dict[int, str]:
    """Each number of units that the text may give for one pack, with its words."""
    sizes: dict[int, str] = {}
    for found in _PACK_SIZE.finditer(_folded(text)):
        if found["amount"] or measure:
            numbers = [int(found["amount"])] if measure and found["measure"] == measure else []
        elif found["sheets"]:
            numbers = [int(found["sheets"]) * int(found["each"]), int(found["each"])]
        else:
            numbers = [int(found["after"] or found["before"] or found["last"])]
        sizes |= dict.fromkeys(numbers, f"{numbers[0]} {measure or ''}".strip() if numbers else "")
    return sizes


def _name_words(text: str) -> list[str]:
    """The words that may name a medicine.

    Where a script has no spaces, name and form run together, so it gives none.
    """
    words = (word for word in _words(text) if len(word) >= _SHORTEST_NAME and word not in _KNOWN_WORDS)
    return [word for word in words if _script(word) in ("LATIN", "CYRILLIC", "GREEK", "KATAKANA")]


def _script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]


def _words(text: str) -> list[str]:
    return re.findall(r"[\u30a1-\u30fc]+|[^\W\d_\u30a1-\u30fc]+", _folded(text))


def _folded(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text[:500].strip()).casefold()
    return unicodedata.normalize("NFC", re.sub(r"[\u0300-\u036f]", "", plain))
