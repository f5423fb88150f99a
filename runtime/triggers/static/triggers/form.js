// The form works without this. With it, chosen files outlast a refusal, and answers outlast a lost connection.
const form = document.querySelector("form");
const button = form.querySelector(".button");
const refusal = form.querySelector(".refusal");
const label = button.textContent;
const fileInputs = [...form.querySelectorAll("[type=file]")];
const copy = form.querySelector("[type=hidden]");

// Back loads the page anew and puts the answers in again. With its first copy, sending them again is no second run.
function recallSending() {
  if (!history.state?.copy) return;
  copy.value = history.state.copy;
  if (!history.state.receipt) return;
  form.querySelector(".sent a").href = history.state.receipt;
  form.querySelector(".sent").hidden = false;
}

function refuse(text) {
  refusal.textContent = text;
  refusal.hidden = false;
  (form.querySelector("[aria-invalid]") ?? refusal).focus();
}

function showErrors(page) {
  copy.value = page.querySelector("form [type=hidden]").value;
  const questions = page.querySelectorAll(".field");
  const namesIn = (root) => [...root.querySelectorAll(".field [name]")].map(({ name }) => name).join();
  if (namesIn(page) === namesIn(form)) {
    for (const [index, question] of form.querySelectorAll(".field").entries()) {
      const error = questions[index].querySelector(".errorlist").textContent;
      question.querySelector(".errorlist").textContent = error;
      for (const input of question.querySelectorAll("[name]")) input.ariaInvalid = error ? "true" : null;
    }
  } else {
    // The flow has been published with other fields since this page was opened.
    for (const question of form.querySelectorAll(".field")) question.remove();
    button.before(...questions);
  }
  refuse(page.querySelector(".refusal").textContent);
}

async function send() {
  history.replaceState({ ...history.state, copy: copy.value }, "");
  const response = await fetch(location.pathname, { method: "POST", body: new FormData(form) });
  if (response.redirected) {
    history.replaceState({ copy: copy.value, receipt: response.url }, "");
    return location.assign(response.url);
  }
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (page.querySelector("form .refusal")) showErrors(page);
  else refuse(`${page.querySelector(".card h1")?.textContent ?? "Something went wrong"}, so nothing was sent.`);
}

addEventListener("pageshow", recallSending);

form.querySelector(".sent a + a").addEventListener("click", () => history.replaceState(null, ""));

form.addEventListener("change", () => {
  const bytes = fileInputs.reduce((sum, { files }) => sum + (files[0]?.size ?? 0), 0);
  const isTooMuch = bytes > form.dataset.maxMegabytes * 2 ** 20;
  for (const input of fileInputs) input.setCustomValidity(isTooMuch && input.files[0] ? form.dataset.tooLarge : "");
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (button.ariaDisabled) return;
  button.ariaDisabled = "true";
  button.textContent = "Sending…";
  await send().catch(() => refuse("The connection was lost. Send it again: it will not count twice."));
  button.ariaDisabled = null;
  button.textContent = label;
});
