"use strict";

const XLINK = "http://www.w3.org/1999/xlink";
// A column of a journal gets about 450 dots to the inch.
const PNG_SCALE = 4;
const FRAME_MILLISECONDS = 250;

function connectSlider(slider) {
  const input = slider.querySelector("input");
  const button = slider.querySelector(".play");
  const frames = slider.querySelectorAll("data");
  const labels = slider.closest("section").querySelectorAll(".frame-label");
  let timer = null;

  function show() {
    const frame = frames[input.valueAsNumber];
    slider.querySelector("output").textContent = frame.value;
    input.setAttribute("aria-valuetext", frame.value);
    frame.dataset.images.split(" ").forEach((image, panel) => {
      labels[panel].textContent = frame.value;
      labels[panel].closest("svg").querySelector(".frame-image").setAttributeNS(XLINK, "xlink:href", image);
    });
  }

  function step() {
    input.valueAsNumber = (input.valueAsNumber + 1) % frames.length;
    show();
  }

  input.addEventListener("input", show);
  button.addEventListener("click", () => {
    clearInterval(timer);
    timer = timer === null ? setInterval(step, FRAME_MILLISECONDS) : null;
    button.textContent = timer === null ? "Play" : "Pause";
  });
  show();
}

function svgAddress(svg) {
  return "data:image/svg+xml;charset=utf-8," + encodeURIComponent(new XMLSerializer().serializeToString(svg));
}

async function pngAddress(svg) {
  const image = new Image();
  await new Promise((resolve, reject) => Object.assign(image, { onload: resolve, onerror: reject, src: svgAddress(svg) }));
  const canvas = document.createElement("canvas");
  canvas.width = PNG_SCALE * image.width;
  canvas.height = PNG_SCALE * image.height;
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/png");
}

async function save(figure, format) {
  const svg = figure.querySelector("svg");
  const words = [figure.querySelector("h3"), figure.querySelector(".frame-label")].map((part) => part?.textContent);
  const link = document.createElement("a");
  link.download = words.join(" ").toLowerCase().match(/[\p{L}\p{N}]+/gu).join("-") + "." + format;
  link.href = format === "svg" ? svgAddress(svg) : await pngAddress(svg);
  link.click();
}

document.querySelectorAll(".slider").forEach(connectSlider);
for (const button of document.querySelectorAll("button[data-format]")) {
  button.addEventListener("click", () => save(button.closest("figure"), button.dataset.format));
}
