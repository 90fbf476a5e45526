"""The resources of a FHIR document, and what their references lead to (R4, "Resolving references in Bundles")."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from rightpack.domain.errors import InputError
from rightpack.exchange.fhir.xml_form import read_xml
from rightpack.exchange.json_text import json_documents

Json: TypeAlias = Mapping[str, Any]

_SIGNED = ("final", "amended", None)
_RESTFUL_URL = re.compile(r"(https?://.+/)[A-Z][A-Za-z]+/[A-Za-z0-9.-]+")
_PARTIAL_TAGS = {"SUBSETTED": "only a part of a resource", "HTEST": "test data"}


@dataclass(eq=False)
class _Bundle:
    timestamp: str | None = None
    identifier: Json = field(default_factory=dict)
    is_rejected: bool = False  # the NHS lists it among the prescriptions that failed its checks
    by_url: dict[str, list["BundleEntry"]] = field(default_factory=lambda: defaultdict(list))


@dataclass(frozen=True, eq=False)
class BundleEntry:
    resource: Json
    full_url: str
    bundle: _Bundle

    @property
    def kind(self) -> str:
        return str(self.resource["resourceType"])

    @property
    def base(self) -> str | None:
        found = _RESTFUL_URL.fullmatch(self.full_url)
        return found[1] if found else None

    def target(self, url: str) -> str:
        """A key for what the reference leads to. Two are equal only if they surely lead to the same resource."""
        if url.startswith("#"):
            return f"{id(self)}{url}"
        return url if ":" in url else f"{self.base or id(self.bundle)}{url}"

    def resolve(self, url: str) -> Json | None:
        if url.startswith("#"):
            found = [each for each in self.resource.get("contained", ()) if f"#{each.get('id')}" == url]
        else:
            entries = self.bundle.by_url.get(f"{self.base}{url}") or self.bundle.by_url.get(url, [])
            found = [each.resource for each in entries if ":" in url or not self.base or each.base in (None, self.base)]
        if any(each != found[0] for each in found):
            raise InputError("one of its references fits several resources in the file")
        return found[0] if found else None


def read_entries(data: bytes, name: str, *, is_xml: bool) -> list[BundleEntry]:
    """Every resource in a JSON, NDJSON or XML file. NDJSON's lines refer to each other as a Bundle's entries do."""
    documents, file = [read_xml(data, name)] if is_xml else json_documents(data, name), _Bundle()
    return [entry for document in documents for entry in _entries(document, "", file)]


def refuse_modifiers(element: object, owner: str = "it") -> None:
    """FHIR forbids using a resource that holds a modifier which its reader does not know, at any depth."""
    if isinstance(element, list):
        for each in element:
            refuse_modifiers(each, owner)
    elif isinstance(element, dict):
        if element.get("modifierExtension"):
            raise InputError(f"{owner} has a modifier extension, which may change its meaning")
        if "implicitRules" in element or "_implicitRules" in element:
            raise InputError(f"{owner} has implicitRules, which may change its meaning")
        meta = element.get("meta", {})
        for tag in (*meta.get("tag", ()), *meta.get("security", ())):
            if meaning := _PARTIAL_TAGS.get(tag.get("code")):
                raise InputError(f"{owner} is marked as {meaning}")
        refuse_modifiers(list(element.values()), owner)


def extension(element: Json, url: str) -> Json:
    """The element's extension with that URL. Empty if it has none, and refused if it has two."""
    found: list[Json] = [each for each in element.get("extension", ()) if each.get("url", "").split("|")[0] == url]
    if len(found) > 1:
        raise InputError(f"it contradicts itself: it has {url.rpartition('/')[2]} twice")
    return found[0] if found else {}


def _entries(resource: Json, full_url: str, bundle: _Bundle) -> Iterator[BundleEntry]:
    if resource["resourceType"] == "Parameters":
        yield from _released_entries(resource)
        return
    if resource["resourceType"] == "OperationOutcome" and bundle.is_rejected:
        return
    if resource["resourceType"] != "Bundle":
        entry = BundleEntry(resource, full_url, bundle)
        for url in {full_url, f"{entry.kind}/{resource.get('id')}"} - {""}:
            bundle.by_url[url].append(entry)
        yield entry
        return
    entries = resource.get("entry", ())
    is_paged = any(link.get("relation") in ("next", "previous", "prev") for link in resource.get("link", ()))
    if is_paged or resource.get("total", 0) > len(entries):
        raise InputError("the Bundle is one page of several, so an order in it might lack lines")
    refuse_modifiers({**resource, "entry": [{**entry, "resource": None} for entry in entries]}, "the Bundle")
    own = _Bundle(resource.get("timestamp") or bundle.timestamp, resource.get("identifier", {}), bundle.is_rejected)
    for each in entries:
        if "resource" not in each or each.get("request", {}).get("method") in ("DELETE", "PATCH"):
            raise InputError("the Bundle has an entry that deletes, patches or lacks its resource")
        if each["resource"]["resourceType"] == "Composition" and each["resource"].get("status") not in _SIGNED:
            raise InputError("the Bundle is a document that is not final, or was entered in error")
        yield from _entries(each["resource"], each.get("fullUrl", ""), own)


def _released_entries(response: Json) -> Iterator[BundleEntry]:
    """The entries of an NHS release, which has two Bundles: prescriptions that passed its checks, and the others."""
    refuse_modifiers({**response, "parameter": [{**each, "resource": None} for each in response["parameter"]]})
    for each in response["parameter"]:
        if each["name"] not in ("passedPrescriptions", "failedPrescriptions"):
            raise InputError("it is a Parameters resource, but not the NHS's release of prescriptions")
        yield from _entries(each["resource"], "", _Bundle(is_rejected=each["name"] == "failedPrescriptions"))
