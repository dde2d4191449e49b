const form = document.querySelector("#drop");

document.addEventListener("dragover", (event) => {
  event.preventDefault();
  form.classList.add("over");
});
document.addEventListener("dragleave", () => form.classList.remove("over"));
document.addEventListener("drop", (event) => {
  form.classList.remove("over");
  if (event.target === form.elements.key || !event.dataTransfer.files.length) return;
  event.preventDefault();
  form.elements.export.files = event.dataTransfer.files;
  form.requestSubmit();
});
