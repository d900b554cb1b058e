// Returns the page as HTML, with what open shadow roots show in place of their hosts' children.
(() => {
  if (![...document.querySelectorAll("*")].some(e => e.shadowRoot)) return document.documentElement.outerHTML;
  const inert = document.implementation.createHTMLDocument(""); // no custom element runs in it
  const copy = node => {
    const clone = inert.importNode(node, false);
    const slotted = node.assignedNodes ? node.assignedNodes() : [];
    for (const child of slotted.length ? slotted : (node.shadowRoot ?? node).childNodes) {
      if (!(node.shadowRoot && child.localName === "style")) clone.appendChild(copy(child));
    }
    return clone;
  };
  return copy(document.documentElement).outerHTML;
})()
