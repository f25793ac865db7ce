# What reports and exports mask. src/text/secrets.c applies these PCRE2 patterns.

# A value is a secret if one of these is found in its key. The key is first put in lower case, with _
# between its words, so X-Api-Key, apiKey and http.api_key all end in api_key.
keys:
  - '(password|passwd|passphrase|passcode|secret|cookie|credential)s?(_|$)'
  - 'token(_|$)'
  - '(auth|access|refresh|api|id)_tokens(_|$)'
  - '(^|_)(authori[sz]ation|bearer|jwt|csrf|xsrf|otp|totp|cvv|cvc|ssn)(_|$)'
  - '(^|_)(auth|authentication|pass|pwd|pw|creds|signature|hmac|sid|session|dsn)(_(header|value|raw|code))?$'
  - '(api|access|private|priv|signing|encryption|master|license|auth|session|client|account|subscription|ssh)_?keys?(_|$)'
  - 'sess(ion)?_?id(_|$)'
  - '(^|_)(card_?number|credit_?card|connection_?string)(_|$)'

# These keys only describe a secret.
harmless_keys:
  - '_(count|total|len|length|size|bytes|ns|us|ms|secs|seconds|pct|limit|budget|usage|used)$'
  - '_(type|kind|name|scheme|method|status|result|valid|present|ttl|expiry|expires|at|file|path)$'

# These are secrets under any key. Group 1 is masked. None may take a " or the \ before one, which would break JSON.
shapes:
  # Headers
  - '(?i)(?:\b|\\[nr])(?:authorization|cookie): ((?:[^"\\\n]|\\++[^"\\nr])++)'
  - '(?i)\bbearer(?: ++|%20)([\w.~+/=-]{6,}+)'
  - '\bBasic (?![A-Z]?[a-z]++\b)([A-Za-z0-9+/]{8,}+=*+)'
  # URLs and command lines
  - '://[^\s/:"\\]{0,256}+:(?!\d++[/?#])([^\s"\\]{1,256})@'
  - '://([\w-]{20,}+)@'
  - '\w:([^\s:"\\]{1,256})@(?:tcp|unix)\('
  - '(?i)[?&](?:key|sig|code)=([^\s&#"\\]++)'
  - '(?i)--[\w-]{0,32}(?:password|passwd|token|secret|api-key) ([^\s"\\-][^\s"\\]*+)'
  - 'hooks\.slack\.com/services/([\w/]++)'
  # Keys and tokens that name themselves: PEM, JWT, AWS, Google, GitHub, GitLab, Slack, Stripe, npm and others
  - '-----BEGIN [A-Z ]{0,32}PRIVATE KEY[A-Z ]{0,8}-----((?:[^"\\]|\\++[^"\\])++)'
  - '(?<![\w-])(eyJ[\w-]{5,}+\.[\w-]*+\.[\w.-]*+)'
  - '\b((?:AKIA|ASIA)[A-Z0-9]{16})\b'
  - '\b(AIza[\w-]{30,}+|ya29\.[\w.-]{20,}+)'
  - '\b((?:gh[pousr]_|github_pat_)\w{20,}+|glpat-[\w-]{16,}+)'
  - '\b(xox[a-z]-[\w-]{10,}+)'
  - '\b((?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,}+)'
  - '\b((?:npm|hf)_[A-Za-z0-9]{30,}+|(?:sk-|pypi-|hvs\.)[\w-]{20,}+)'
