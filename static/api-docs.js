const reference = document.getElementById("reference");

SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.schemaUrl,
  deepLinking: true,
  defaultModelsExpandDepth: 0,
  validatorUrl: null,
  // With this header, whoever is signed in to the admin can try routes without a token.
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = reference.dataset.csrfToken;
    return request;
  },
});
