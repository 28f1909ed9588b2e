
for (const widget of document.querySelectorAll(".sliders")) {
  const canvas = widget.querySelector("canvas");
  const context = canvas.getContext("2d");
  const picture = context.createImageData(canvas.width, canvas.height);
  const count = canvas.width * canvas.height;
  const bytes = Uint8Array.from(atob(canvas.dataset.pixels), (c) => c.charCodeAt(0));
  const rows = new Float32Array(bytes.buffer);
  const sliders = [...widget.querySelectorAll("input")];

  const redraw = () => {
    const grey = rows.slice(0, count);
    sliders.forEach((slider, k) => {
      const weight = slider.valueAsNumber;
      const axis = rows.subarray((k + 1) * count);
      for (let i = 0; i < count; i++) grey[i] += weight * axis[i];
      const text = weight.toFixed(slider.max >= 100 ? 0 : 2);
      slider.nextElementSibling.value = Number(text) === 0 ? "0" : text.replace("-", "\u2212");
    });
    grey.forEach((value, i) => {
      picture.data.fill(value, 4 * i, 4 * i + 3);
      picture.data[4 * i + 3] = 255;
    });
    context.putImageData(picture, 0, 0);
  };

  widget.addEventListener("input", redraw);
  for (const button of widget.querySelectorAll("button")) {
    button.addEventListener("click", () => {
      const weights = button.dataset.weights.split(" ");
      sliders.forEach((slider, k) => (slider.value = Number(weights[k] ?? 0)));
      redraw();
    });
  }
  redraw();
}
