// Appended to a report by report_test.cpp. It uses the page as a reader does, and leaves what it saw in #probe.
const seen = { errors: [] };
addEventListener("error", (event) => seen.errors.push(event.message));
addEventListener("unhandledrejection", (event) => seen.errors.push(String(event.reason)));
addEventListener("securitypolicyviolation", (event) => seen.errors.push("blocked " + event.blockedURI));

const all = (selector) => [...document.querySelectorAll(selector)];

function load(address) {
  return new Promise((resolve, reject) => {
    const image = Object.assign(new Image(), { onload: () => resolve(image), onerror: reject, src: address });
  });
}

// The colours of a small map's pixels, from the top left.
async function coloursOf(element) {
  const image = await load(element.href.baseVal);
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
  context.drawImage(image, 0, 0);
  const bytes = [...context.getImageData(0, 0, image.width, image.height).data.slice(0, 4 * 400)];
  return bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("").match(/.{8}/g);
}

function press(button) {
  return new Promise((resolve) => {
    HTMLAnchorElement.prototype.click = function () { resolve(this); };
    button.click();
  });
}

async function probe() {
  seen.title = document.querySelector("h1").textContent;
  seen.text = document.body.textContent;
  seen.scripts = document.scripts.length;
  seen.tags = [...new Set(all("body *").map((element) => element.localName))];
  seen.figures = all("figure h3").map((heading) => heading.textContent);
  seen.table = [...document.querySelector("table").rows].map((row) => [...row.cells].map((cell) => cell.textContent));
  seen.fits = document.documentElement.scrollWidth <= innerWidth;

  const slider = document.querySelector(".slider input");
  seen.frames = [];
  for (const position of [slider.min, slider.max]) {
    slider.value = position;
    slider.dispatchEvent(new Event("input"));
    const maps = await Promise.all(all("svg:has(.frame-label) .frame-image").map(coloursOf));
    seen.frames.push({ label: document.querySelector(".frame-label").textContent, maps });
  }

  // An SVG that is not well-formed does not load.
  seen.saved = [];
  for (const button of [...all("button[data-format=svg]"), document.querySelector("button[data-format=png]")]) {
    const link = await press(button);
    seen.saved.push({ name: link.download, width: (await load(link.href)).width });
  }
}

// The browser prints the page once it has loaded, and a frame that is still being written holds that back.
const unfinished = document.body.appendChild(document.createElement("iframe")).contentDocument;
unfinished.open();

probe().catch((error) => seen.errors.push(String(error))).then(() => {
  const result = Object.assign(document.createElement("script"), { id: "probe", type: "application/json" });
  result.textContent = JSON.stringify(seen).replaceAll("<", "\\u003c");
  document.body.append(result);
  unfinished.close();
});
