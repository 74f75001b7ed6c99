# The client scenarios of the protocol's conformance suite that Tenon is known to fail.
client:
  - elicitation-sep1034-client-defaults # it tells servers that it has no elicitation
  # Extensions, for logins without a user.
  - auth/client-credentials-basic
  - auth/client-credentials-jwt
  - auth/cross-app-access-complete-flow
  # Its metadata names another issuer than the one that was asked, which RFC 8414 has clients refuse.
  - auth/2025-03-26-oauth-metadata-backcompat
