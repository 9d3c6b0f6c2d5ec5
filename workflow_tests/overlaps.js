// Labels that overlap one another or leave their figure, as the browser lays them out.
() => [...document.images].flatMap((image) => {
  const source = decodeURIComponent(image.src.slice(image.src.indexOf(",") + 1));
  const svg = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
  document.documentElement.append(svg);
  const frame = svg.getBoundingClientRect();
  const slack = 2.5; // A line of text is taller than its letters.
  const isSlanted = (text) => Math.abs(text.getCTM().a * text.getCTM().b) > 1e-3;
  const labels = [...svg.querySelectorAll("text")]
    .filter((text) => text.textContent.trim() && !isSlanted(text))
    .map((text) => ({ text: text.textContent, box: text.getBoundingClientRect() }));
  svg.remove();
  const shared = (a, b) => [
    Math.min(a.right, b.right) - Math.max(a.left, b.left),
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top),
  ];
  const faults = labels.flatMap(({ text, box }, index) => {
    const [width, height] = shared(box, frame);
    const cut = width < box.width - slack || height < box.height - slack ? [`'${text}' is cut`] : [];
    const covered = labels.slice(0, index).filter((other) => Math.min(...shared(box, other.box)) > slack);
    return [...cut, ...covered.map((other) => `'${text}' overlaps '${other.text}'`)];
  });
  return faults.map((fault) => `${image.alt.slice(0, 40)}: ${fault}`);
})
