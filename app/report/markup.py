"""HTML and SVG as a tree, so that all text is escaped when it is written."""

from xml.etree.ElementTree import Element


def tag(name: str, /, *children: Element | str, **attributes: object) -> Element:
    """An underscore in an attribute's name is a hyphen, or at the end nothing, as in `class_`."""
    element = Element(name)
    for key, value in attributes.items():
        text = f"{value:.1f}" if isinstance(value, float) else str(value)
        element.set(key.rstrip("_").replace("_", "-"), text)
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element
