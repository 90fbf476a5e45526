"""FHIR in XML, turned into the form that it has in JSON (R4, "XML Representation of Resources").

fhir.resources 8.3 reads well-formed German and NHS prescriptions too, but is not safe with faulty ones. It reads
`cancelled` followed by `active` as active, drops `<doNotPerform>true</doNotPerform>`, and expands entities. One bad
field anywhere, even a patient's birth date, fails the whole Bundle with an error that quotes the value.
"""

import re
from collections import defaultdict
from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from rightpack.domain.errors import InputError

MAX_DEPTH = 100
_FHIR, _NARRATIVE = "{http://hl7.org/fhir}", "{http://www.w3.org/1999/xhtml}div"
# XML does not show which elements are lists. Any other one that is repeated becomes a list too, and so is refused.
_LISTS = (  # noqa: SIM905
    "entry link contained extension modifierExtension coding tag security note ingredient recipient parameter signature"
).split()
_BOOLEAN = re.compile(r"doNotPerform|.*Boolean")
_INTEGERS = ("total", "numberOfRepeatsAllowed")


class _Builder(TreeBuilder):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._name, self._depth = name, 0

    def doctype(self, *_: object) -> None:
        """Refuses a DOCTYPE, the only place in which entities can be declared."""
        raise InputError(f"{self._name} has a DOCTYPE, which FHIR forbids")

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise InputError(f"{self._name} is nested too deeply: the limit is {MAX_DEPTH} levels")
        return super().start(tag, attributes)

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        return super().end(tag)


def read_xml(data: bytes, name: str) -> dict[str, Any]:
    parser = XMLParser(target=_Builder(name))
    try:
        parser.feed(data.lstrip(b" \t\r\n"))
        root = parser.close()
    except ParseError as error:
        raise InputError(f"{name} is not valid XML: {error}") from None
    except (ValueError, LookupError):
        raise InputError(f"{name} names an encoding that is not read: FHIR is written in UTF-8") from None
    if not root.tag.startswith(_FHIR):
        raise InputError(f"{name} is XML, but not in FHIR's namespace. Give HL7 v2 with | between its fields")
    return _resource(root)


def _resource(element: Element) -> dict[str, Any]:
    kind = element.tag.removeprefix(_FHIR)
    resource = _content(element) | {"resourceType": kind}
    if kind != "Bundle" and isinstance(resource.get("identifier"), dict):
        resource["identifier"] = [resource["identifier"]]
    return resource


def _content(element: Element) -> dict[str, Any]:
    """The element's attributes and children as a JSON object, without its `value`."""
    attributes = {key for key in element.attrib if not key.startswith("{")}
    if (
        attributes - {"value", "id", "url"}
        or "".join([element.text or "", *(each.tail or "" for each in element)]).strip()
    ):
        raise InputError("the XML has text or attributes where FHIR has none, and they could change the order")
    found: defaultdict[str, list[Any]] = defaultdict(list, {key: [element.get(key)] for key in attributes - {"value"}})
    for child in element:
        name = child.tag.removeprefix(_FHIR)
        if name == _NARRATIVE:
            continue
        if name == child.tag:
            raise InputError("the XML has an element outside FHIR's namespace, which could change the order")
        if name in ("resource", "contained") and len(child):
            found[name] += map(_resource, child)
        elif "value" in child.attrib:
            found[name].append(_primitive(name, child.attrib["value"]))
            if extensions := _content(child):
                found[f"_{name}"].append(extensions)
        else:
            found[name].append(_content(child))
    return {name: values if name in _LISTS or len(values) > 1 else values[0] for name, values in found.items()}


def _primitive(name: str, text: str) -> str | bool | int:
    """The value with the type that it has in JSON. Decimals stay text, which is read exactly."""
    if _BOOLEAN.fullmatch(name):
        if text not in ("true", "false"):
            raise InputError(f"the XML's {name[:40]} is neither true nor false")
        return text == "true"
    return int(text) if name in _INTEGERS and re.fullmatch("[0-9]{1,10}", text) else text
