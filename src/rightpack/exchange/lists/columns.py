"""What a column that is not read may be, by its header."""

import re
from enum import Enum, auto
from functools import lru_cache

from rightpack.tabular import header_key


class ColumnKind(Enum):
    DESCRIPTION = auto()  # words for the product, which are held against the catalogue
    PERSONAL = auto()  # of a person or a firm, so that it is never quoted
    HARMLESS = auto()
    MONEY = auto()  # harmless if its cell is plainly a sum of money, as "Amount" may also be a quantity
    NOTE = auto()
    UNKNOWN = auto()


_NUMBER = "(no|nr|num|number|nummer|id|code|ref|reference)"
_PRODUCT = "(product|item|article|drug|medicine|medication|material|artikel|generic|brand|trade)"
_PARTY = (
    "(customer|client|patient|pharmacy|ward|department|dept|supplier|vendor|prescriber|doctor|gp|surgery|hospital|branch"
    "|store|site|company|recipient|consignee|buyer|contact|carrier|courier|driver|picker|packer|checker|operator|user"
    "|(sales)?rep|salesperson|(ship|bill|sold|deliver|invoice)(to|from)|kunden?|lieferant(en)?)"
)
_ADDRESS = r"((address|street)(line)?\d?|city|town|county|country|region|post(al)?code|zip(code)?|plz|ort|strasse)"
_CURRENCY = "(eur|usd|gbp|chf|(ex|excl|inc|incl)(vat|tax))?"
# Each matches a `header_key`. No header for a quantity, a state or a limit in time belongs here.
_KINDS = {
    ColumnKind.DESCRIPTION: rf"{_PRODUCT}?(name|description|desc|strength|bezeichnung)|{_PRODUCT}|(dos(ag)?e)?form",
    ColumnKind.PERSONAL: (
        rf"({_PARTY}|delivery|shipping|billing)({_NUMBER}|name|account|{_ADDRESS}|phone|email)|{_PARTY}|{_ADDRESS}"
        rf"|(tele)?phone{_NUMBER}?|tel|mobile|fax|email(address)?|(first|last|sur|given|family)name|initials|signature"
        rf"|(picked|packed|checked|ordered|created|entered|requested|approved|prescribed|dispensed)by"
        rf"|dateofbirth|birthdate|dob|(nhs|hospital|insurance|medicalrecord){_NUMBER}|mrn|room|bed|destination"
        rf"|directions|dosage|sig"
    ),
    ColumnKind.HARMLESS: (
        rf"no|nr|ref|reference|sno|srno|(order|po|pick)?(line|row|pos|position|seq|sequence){_NUMBER}?"
        rf"|(pick|picking|stock|storage|bin|shelf|from)?"
        rf"(location|loc|bin|shelf|aisle|rack|bay|slot|zone|area|face|warehouse|depot|dock|tote|route|wave){_NUMBER}?"
        rf"|lager(ort|platz)?|(unit|line|net|gross|total|list|trade|retail|sales?|pack|ext|extended|order)?"
        rf"(price|cost|value|preis){_CURRENCY}|(einzel|gesamt)preis|price(each|perunit|perpack)|rrp|currency"
        rf"|(vat|tax|mwst|discount|disc|rabatt)(rate|code|amount|percent|pct)?|(payment)?terms|copay"
        rf"|(account|invoice|(customer)?po|purchaseorder|salesorder|requisition|shipment|tracking|consignment|picklist"
        rf"|rx|prescription|script|costcent(re|er)|gl|project|your|our|external){_NUMBER}?"
        rf"|(order|delivery|due|pick|created|invoice|ship|shipping|dispatch|required|requested|print|rx|prescription"
        rf"|document|po|bestell|liefer)?(date|time|datetime|datum)|date(ordered|created|required|due)|timestamp"
        rf"|(created|printed)(at|on)?|due|(required|needed)by|priority|urgency|urgent"
        rf"|(product|item|therapeutic|drug|legal)?(category|group|class)|atc(code)?"
        rf"|manufacturer(name)?|mfr|mfg|hersteller"
        rf"|(shipping|ship|delivery)(method|via|mode)|(unit|line|net|gross|total)?weight(kg|g|lbs?)?|countryoforigin"
        rf"|storage(conditions?|temp|temperature|type)?|temp|temperature|coldchain|fridge(item|line)?"
        rf"|refrigerated"
        rf"|controlled(drug)?|cd|schedule|(stock|qty|quantity)?onhand|(in)?stock(level)?|bestand"
    ),
    ColumnKind.MONEY: rf"(line|net|gross|ext|extended|order|grand|sub)?(total|amount|totalamount|betrag){_CURRENCY}",
    ColumnKind.NOTE: (
        r"(line|order|item|pick|picking|picker|special|delivery|shipping|handling|customer)?"
        r"(note|comment|remark|instruction|memo)s?|handling|(order)?type|bemerkung(en)?|hinweise?|notiz"
    ),
}
_LINE_SUM = re.compile(rf"(line|net|gross|ext|extended)(total|amount){_CURRENCY}")


@lru_cache(maxsize=1000)
def kind_of(header: str) -> ColumnKind:
    key = header_key(header)
    if header == "#" or _LINE_SUM.fullmatch(key):
        return ColumnKind.HARMLESS
    return next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, key)), ColumnKind.UNKNOWN)
