// Draws the OpenAPI schema with Swagger UI.

const root = document.getElementById("reference");
const dark = matchMedia("(prefers-color-scheme: dark)");
const follow = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.addEventListener("change", follow);
follow();

// Swagger UI leaves its inputs without names, and its long samples out of the keyboard's reach.
new MutationObserver(() => {
  for (const input of root.querySelectorAll(":is(input, select, textarea):not([aria-label])")) {
    const name = input.closest("tr")?.querySelector(".parameter__name")?.firstChild.textContent;
    input.ariaLabel = name ?? "Request body";
  }
  for (const sample of root.querySelectorAll("pre:not([tabindex])")) sample.tabIndex = 0;
}).observe(root, { childList: true, subtree: true });

SwaggerUIBundle({
  domNode: root,
  url: root.dataset.schema,
  defaultModelsExpandDepth: -1,
  docExpansion: "none",
  // The command to copy is for a script, which needs no CSRF token.
  showMutatedRequest: false,
  syntaxHighlight: false,
  // It would send the schema's address to another site.
  validatorUrl: null,
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = root.dataset.csrf;
    return request;
  },
});
