"use strict";

// Triangles are drawn here, with a depth buffer, and not by WebGL: remote desktops and
// locked-down browsers often have no GPU, and a surface mesh is small enough.
const NO_VALUE = 255;
const LIGHT = [-0.35, 0.45, 0.82];
const AMBIENT = 0.55;
const SHEEN = 45; // Added to lit faces, since shading alone shows no shape in dark colours.

// The directions right, up and towards the viewer. Angles are in degrees, and z is up.
function cameraAxes(azimuth, elevation) {
  const [a, e] = [azimuth, elevation].map((angle) => (angle * Math.PI) / 180);
  const { sin, cos } = Math;
  return [
    [-sin(a), cos(a), 0],
    [-sin(e) * cos(a), -sin(e) * sin(a), cos(e)],
    [cos(e) * cos(a), cos(e) * sin(a), sin(e)],
  ];
}

// `screen` has x, y (downwards) and depth for each point, in pixels. `levels` picks its colour
// from `palette`, and the surface is left out where `kept` is negative.
function drawTriangles(image, depths, triangles, screen, levels, palette, kept) {
  const { width, height, data } = image;
  for (let t = 0; t < triangles.length; t += 3) {
    const a = triangles[t], b = triangles[t + 1], c = triangles[t + 2];
    if (kept[a] < 0 && kept[b] < 0 && kept[c] < 0) continue;
    const x0 = screen[3 * a], y0 = screen[3 * a + 1], z0 = screen[3 * a + 2];
    const x1 = screen[3 * b] - x0, y1 = screen[3 * b + 1] - y0, z1 = screen[3 * b + 2] - z0;
    const x2 = screen[3 * c] - x0, y2 = screen[3 * c + 1] - y0, z2 = screen[3 * c + 2] - z0;
    const area = x1 * y2 - x2 * y1;
    if (Math.abs(area) < 1e-9) continue;

    const nx = y1 * z2 - z1 * y2, ny = z1 * x2 - x1 * z2;
    const facing = (nx * LIGHT[0] - ny * LIGHT[1] + area * LIGHT[2]) * Math.sign(area);
    const light = Math.max(facing / Math.sqrt(nx * nx + ny * ny + area * area), 0);
    const shade = AMBIENT + (1 - AMBIENT) * light;
    const sheen = SHEEN * light ** 8;
    const blank = Math.max(levels[a], levels[b], levels[c]) === NO_VALUE;

    const left = Math.max(Math.ceil(x0 + Math.min(0, x1, x2)), 0);
    const right = Math.min(Math.floor(x0 + Math.max(0, x1, x2)), width - 1);
    const top = Math.max(Math.ceil(y0 + Math.min(0, y1, y2)), 0);
    const bottom = Math.min(Math.floor(y0 + Math.max(0, y1, y2)), height - 1);
    const ux = y2 / area, uy = -x2 / area, vx = -y1 / area, vy = x1 / area;
    for (let y = top; y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        const u = ux * (x - x0) + uy * (y - y0), v = vx * (x - x0) + vy * (y - y0), w = 1 - u - v;
        if (u < -1e-6 || v < -1e-6 || w < -1e-6) continue;
        const pixel = y * width + x, depth = z0 + u * z1 + v * z2;
        if (depth <= depths[pixel] || w * kept[a] + u * kept[b] + v * kept[c] < 0) continue;
        depths[pixel] = depth;
        const level = blank ? NO_VALUE : (w * levels[a] + u * levels[b] + v * levels[c] + 0.5) | 0;
        const lift = sheen * (1 - palette[3 * level + 1] / 255);
        data[4 * pixel] = palette[3 * level] * shade + lift;
        data[4 * pixel + 1] = palette[3 * level + 1] * shade + lift;
        data[4 * pixel + 2] = palette[3 * level + 2] * shade + lift;
      }
    }
  }
}

function drawTriad(context, axes, x, y, length) {
  context.strokeStyle = context.fillStyle = "#52606d";
  context.lineWidth = length / 24;
  context.font = `${0.45 * length}px sans-serif`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  [..."xyz"].forEach((name, i) => {
    const dx = length * axes[0][i], dy = -length * axes[1][i], reach = Math.hypot(dx, dy);
    if (reach < 0.15 * length) return;
    context.beginPath();
    context.moveTo(x, y);
    context.lineTo(x + dx, y + dy);
    context.stroke();
    const beyond = 1 + (0.3 * length) / reach;
    context.fillText(name, x + beyond * dx, y + beyond * dy);
  });
}
