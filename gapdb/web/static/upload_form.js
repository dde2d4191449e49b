const form = document.querySelector("form.upload");
let isSubmitting = false;

// A second click would abort the first request and lose its response.
form?.addEventListener("submit", (event) => {
  if (isSubmitting) event.preventDefault();
  isSubmitting = true;
  form.setAttribute("aria-busy", "true");
});
// The browser's back button restores the page with its script state.
window.addEventListener("pageshow", () => {
  isSubmitting = false;
  form?.removeAttribute("aria-busy");
});
form?.addEventListener("change", (event) => {
  if (event.target.name === "stored_quiz") form.elements.quiz.value = "";
  if (event.target.closest("[data-updates]")) form.requestSubmit(document.querySelector("#update"));
});
// The confirmation covers the plan for the quiz that was shown, not for a newly typed name.
form?.elements.quiz?.addEventListener("input", () => form.elements.confirmed?.removeAttribute("required"));
