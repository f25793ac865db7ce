# Servlets and Spring's controllers, in any container.
name: Servlet
language: java

handlers:
  - symbol: '^(javax|jakarta)\.servlet\.http\.HttpServlet\.service$'
  - symbol: '^org\.springframework\.web\.method\.support\.InvocableHandlerMethod\.doInvoke$'
