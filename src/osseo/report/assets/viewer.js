// The controls of a 3D view. The scene is what osseo.report.viewer.pack made.
const ARRAYS = { u1: Uint8Array, u2: Uint16Array, u4: Uint32Array, i2: Int16Array };
const FULL_SCALE = 32767;
const TOP_LEVEL = 254;
const GREY = [203, 210, 217];
const AMPLITUDE = 0.09; // Of the model's radius.
const PERIOD_MS = 1600;

function unpack(_key, value) {
  if (!value?.data) return value;
  const bytes = Uint8Array.from(atob(value.data), (character) => character.charCodeAt(0));
  return new ARRAYS[value.type](bytes.buffer);
}

function displacementFields(u) {
  const field = (name, low, value) => ({
    name,
    unit: "share of the peak",
    limits: [low, 1],
    ticks: [0, 1, 2, 3, 4].map((step) => low + (step * (1 - low)) / 4),
    levels: Uint8Array.from({ length: u.length / 3 }, (_, i) =>
      Math.round((TOP_LEVEL * (value(3 * i) / FULL_SCALE - low)) / (1 - low))),
  });
  return [
    field("Displacement", 0, (i) => Math.hypot(u[i], u[i + 1], u[i + 2])),
    ...[..."xyz"].map((axis, k) => field(`Displacement in ${axis}`, -1, (i) => u[i + k])),
  ];
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

class Viewer {
  constructor(root) {
    this.find = (selector) => root.querySelector(selector);
    this.control = (name) => this.find(`[name=${name}]`);
    this.scene = JSON.parse(this.find("script").textContent, unpack);
    this.canvas = this.find("canvas");
    this.shown = new Map();
    this.control("case").append(...this.scene.cases.map(({ name }) => new Option(name)));
    this.listen();
    this.reset();
    this.chooseCase();
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
    new IntersectionObserver((entries) => {
      this.inSight = entries.at(-1).isIntersecting;
      this.redraw();
    }).observe(this.canvas);
  }

  listen() {
    const on = (target, type, action) =>
      target.addEventListener(type, (event) => {
        action(event);
        this.redraw();
      });
    on(this.control("case"), "change", () => this.chooseCase());
    on(this.control("field"), "change", () => this.chooseField());
    on(this.control("animate"), "click", () => this.play(!this.playing));
    on(this.control("in"), "click", () => this.zoomBy(1.25));
    on(this.control("out"), "click", () => this.zoomBy(0.8));
    on(this.control("reset"), "click", () => this.reset());
    on(this.find(".cut"), "input", () => this.placeCut());
    on(this.find(".parts"), "change", ({ target }) => this.shown.set(target.value, target.checked));
    on(this.canvas, "keydown", (event) => this.press(event));
    on(this.canvas, "pointerdown", (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      this.grip = event;
    });
    on(this.canvas, "lostpointercapture", () => (this.grip = null));
    this.canvas.addEventListener("pointermove", (event) => {
      if (!this.grip) return;
      this.move(event.clientX - this.grip.clientX, event.clientY - this.grip.clientY, event.shiftKey);
      this.grip = event;
      this.redraw();
    });
    // Until the view is clicked, the wheel goes on scrolling the page.
    this.canvas.addEventListener("wheel", (event) => {
      if (document.activeElement !== this.canvas) return;
      event.preventDefault();
      this.zoomBy(event.deltaY < 0 ? 1.1 : 1 / 1.1);
      this.redraw();
    }, { passive: false });
  }

  press(event) {
    const arrows = { ArrowLeft: [-20, 0], ArrowRight: [20, 0], ArrowUp: [0, -20], ArrowDown: [0, 20] };
    const zooms = { "+": 1.25, "=": 1.25, "-": 0.8 };
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in arrows) this.move(...arrows[event.key], event.shiftKey);
    else if (event.key in zooms) this.zoomBy(zooms[event.key]);
    else return;
    event.preventDefault();
  }

  move(dx, dy, sideways) {
    if (sideways) {
      this.pan = [this.pan[0] + dx / this.zoom, this.pan[1] + dy / this.zoom];
    } else {
      this.azimuth -= dx / 2;
      this.elevation = Math.min(Math.max(this.elevation + dy / 2, -90), 90);
    }
  }

  zoomBy(factor) {
    this.zoom = Math.min(Math.max(this.zoom * factor, 0.3), 20);
  }

  reset() {
    const { azimuth, elevation } = this.scene;
    Object.assign(this, { azimuth, elevation, zoom: 1, pan: [0, 0] });
    this.control("cut").value = 0;
    if (this.surface) this.placeCut();
  }

  play(playing) {
    this.playing = playing;
    this.started = performance.now();
    this.control("animate").setAttribute("aria-pressed", playing);
  }

  chooseCase() {
    const { surface, displacement, fields } = this.scene.cases[this.control("case").selectedIndex];
    this.surface = this.scene.surfaces[surface];
    this.displacement = displacement;
    this.fields = [...(displacement ? displacementFields(displacement) : []), ...fields];
    this.control("animate").hidden = !displacement;
    if (!displacement) this.play(false);

    const list = this.control("field"), chosen = list.value;
    list.replaceChildren(...this.fields.map(({ name }) => new Option(name, name, false, name === chosen)));
    list.parentElement.hidden = this.find(".scale").hidden = !this.fields.length;
    this.find(".parts").replaceChildren(...this.surface.parts.map(({ name, shown }) => {
      if (!this.shown.has(name)) this.shown.set(name, shown);
      const box = element("input", { type: "checkbox", value: name, checked: this.shown.get(name) });
      return element("label", {}, box, name);
    }));
    this.chooseField();
    this.placeCut();
  }

  chooseField() {
    const field = this.fields[this.control("field").selectedIndex];
    const [low, high] = field?.limits ?? [0, 1];
    const colours = low === -high ? this.scene.diverging : this.scene.sequential;
    this.palette = Uint8Array.from([...colours, ...GREY]);
    this.levels = field?.levels ?? new Uint8Array(this.surface.points.length / 3).fill(NO_VALUE);
    if (!field) return;
    const stops = Array.from({ length: TOP_LEVEL / 2 + 1 }, (_, i) => `rgb(${colours.slice(6 * i, 6 * i + 3)})`);
    this.find(".ramp").style.background = `linear-gradient(to right, ${stops})`;
    this.find(".quantity").textContent = field.unit ? `${field.name} (${field.unit})` : field.name;
    this.find(".ticks").replaceChildren(...field.ticks.map((tick) =>
      element("span", { style: `left: ${(100 * (tick - low)) / (high - low)}%` }, String(tick))));
  }

  // The cut starts from the side that faces the viewer.
  placeCut() {
    const axis = this.control("axis").selectedIndex;
    const side = cameraAxes(this.azimuth, this.elevation)[2][axis] < 0 ? -1 : 1;
    const along = Float32Array.from(this.levels, (_, i) => side * this.surface.points[3 * i + axis]);
    const reach = along.reduce((most, value) => Math.max(most, value), 0) + 1;
    const plane = reach * (1 - this.control("cut").value / 50);
    this.kept = along.map((value) => plane - value);
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
      if (this.playing && this.inSight) this.redraw();
    });
  }

  draw() {
    // A still picture is drawn at twice the resolution, which smooths its edges.
    const density = this.playing || this.grip ? 1 : 2;
    const width = density * this.canvas.clientWidth, height = density * this.canvas.clientHeight;
    if (!width || !height) return;
    if (this.image?.width !== width || this.image?.height !== height) {
      Object.assign(this.canvas, { width, height });
      this.image = new ImageData(width, height);
      this.depths = new Float32Array(width * height);
    }
    this.image.data.fill(255);
    this.depths.fill(-Infinity);

    const { points, parts } = this.surface, u = this.displacement ?? points;
    const phase = this.playing ? (2 * Math.PI * (performance.now() - this.started)) / PERIOD_MS : 0;
    const swing = this.displacement ? AMPLITUDE * Math.cos(phase) : 0;
    const axes = cameraAxes(this.azimuth, this.elevation);
    const scale = (0.48 * this.zoom * Math.min(width, height)) / FULL_SCALE;
    const shift = density * this.zoom;
    const centre = [width / 2 + shift * this.pan[0], height / 2 + shift * this.pan[1], 0];
    const screen = new Float32Array(points.length);
    axes.forEach(([x, y, z], k) => {
      const factor = k === 1 ? -scale : scale;
      for (let i = 0; i < points.length; i += 3) {
        const rest = x * points[i] + y * points[i + 1] + z * points[i + 2];
        screen[i + k] = centre[k] + factor * (rest + swing * (x * u[i] + y * u[i + 1] + z * u[i + 2]));
      }
    });
    for (const { name, triangles } of parts) {
      if (!this.shown.get(name)) continue;
      drawTriangles(this.image, this.depths, triangles, screen, this.levels, this.palette, this.kept);
    }
    const context = this.canvas.getContext("2d", { willReadFrequently: true }); // No GPU needed.
    context.putImageData(this.image, 0, 0);
    drawTriad(context, axes, 50 * density, height - 45 * density, 28 * density);
  }
}

for (const root of document.querySelectorAll(".viewer")) new Viewer(root);
