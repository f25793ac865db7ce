# What reports and exports mask. src/text/secrets.c applies these PCRE2 patterns.
# Keys are found at any depth of JSON, and inside a value: in a query string, a header, key=value or a printed struct.
# Go's %v prints a struct without its keys, so only shapes are masked in it.
# Names that differ only in a secret become one name in flame graphs and trees.

# A value is a secret if one of these is found in its key. The key is first put in lower case, with _
# between its words, so X-Api-Key, apiKey and http.api_key all end in api_key.
keys:
  - '(password|passwd|passphrase|passcode|secret|cookie|credential)s?(_|$)'
  - 'token(_|$)'
  - '(auth|access|refresh|api|id)_tokens(_|$)'
  - '(^|_)(authori[sz]ation|bearer|jwt|csrf|xsrf|otp|totp|cvv|cvc|ssn)(_|$)'
  - '(^|_)(auth|authentication|pass|pwd|pw|creds|signature|hmac|sid|session|dsn)(_(header|value|raw|code))?$'
  - '(^|_)(pat|salt|pepper|mnemonic|webhook_url)$'
  - '(api|access|private|priv|signing|encryption|master|license|auth|session|client|account|subscription|ssh|secret)_?keys?(_|$)'
  # Any service may name a key, as in STRIPE_KEY, so the list is of the keys that only look something up.
  - '(?x)(^|_)(?!(cache|partition|shard|sharding|sort|range|hash|row|primary|foreign|unique|index|lookup|map|group|join
      |routing|route|message|record|object|s_3|blob|redis|kv|db|lock|dedup|idempotency|limit|config|flag|metric|cause
      |job|task|queue|item|entity|tenant|project|issue|start|end|first|last|next|min|max|num|public|pub)_key)
      [a-z0-9]+_keys?(_(\d+|b_64|base_64|hex|pem|live|test|prod|old|new))?$'
  - 'sess(ion)?_?id(_|$)'
  - '(^|_)(card_?number|credit_?card|connection_?string)(_|$)'

# These keys only describe a secret.
harmless_keys:
  - '_(count|total|len|length|size|bytes|ns|us|ms|secs|seconds|pct|limit|budget|usage|used)$'
  - '_(type|kind|name|scheme|method|status|result|valid|present|ttl|expiry|expires|at|file|path)$'
  - '._(rs|go|py|js|ts|hs|cc|cpp|java)$'

# In a name or a sentence, "auth:login" and "refresh_token: 3 ms" are no key and value. Outside the brackets of a
# struct or map, what follows such a colon is a secret only if it starts like no word, number or path.
unlike_prose:
  - '^(?=[\w+=-]{7})[\w+=-]*?([A-Za-z]\d|[A-Z]{3}[a-z]{2})'
  - '^\[[^\]]'

# These are secrets under any key. Group 1 is masked. None may take a " or the \ before one, which would break JSON.
shapes:
  # Headers
  - '(?i)(?:\b|\\[nr])(?:authorization|cookie): ((?:[^"\\\n]|\\++[^"\\nr])++)'
  - '(?i)(?<![\w/.:-])(?:password|passwd|api[_-]?key|x-[\w-]{0,32}(?:key|token|secret)): ([\w+/=-]++(?=[\s"]|$))'
  - '(?i)\bbearer(?: ++|%20)([\w.~+/=-]{6,}+)'
  - '\bBasic (?![A-Z]?[a-z]++\b)([A-Za-z0-9+/]{8,}+=*+)'
  # URLs. What precedes an @ is a password, unless it is a port with a query, or with a path on the web.
  - '(?:http|ws)s?://[^\s/:"\\]{0,256}+:\d{1,5}/(*SKIP)(*FAIL)'
  - '://[^\s/:"\\]{0,256}+:(?!\d{1,5}(?:/[\w.-]*+)?\?\w++=)([^\s"]{1,2048})@'
  - '://([\w-]{20,}+)@'
  - '\w:([^\s:"\\]{1,256})@(?:tcp|unix)\('
  - '(?i)[?&](?:key|sig|code)=([^\s&#"\\]++)'
  - '(?i)(?:token|password|secret|api_?key)%3D((?:[\w.~+-]|%(?!26))++)'
  # A token in a path, as in /reset/TOKEN. It has a digit and ends the path, or is longer than a directory's name.
  - '(?ix)/(?:[a-z]++[_-])?(?:reset|verify|confirm|activate|invit(?:e|ation)|unsubscribe|magic|token|secret|password|session|key)s?
      (?:[_-][a-z]++)?/((?=[a-z_-]*+\d)(?=[\d_-]*+[a-z])[\w-]{6,}+(?![/.:])|[a-z\d]{20,}+(?!\.)|[\w-]{32,}+(?!\.))'
  - '(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]++)'
  # Command lines, SQL and XML
  - '(?i)(?<![\w-])--?(?:\w[\w-]{0,32})?(?:password|passwd|token|secret|api-?key|access-key) ([^\s"\\-][^\s"\\]*+)'
  - '(?<![\w-])(?:-u|--user) [\w.@-]++:(?!\d++(?:\s|$))([^\s"\\]++)'
  - '(?i)\b(?:password|identified by) ''([^''"]*[^''"\\])'''
  - '(?i)<(?:\w++:)?\w{0,32}(?:password|secret|token|apikey)>([^<"]*[^<"\\])</'
  # Keys and tokens that name themselves: PEM, JWT, AWS, Google, GitHub, GitLab, Slack, Stripe, npm and others
  - '-----BEGIN [A-Z ]{0,32}PRIVATE KEY[A-Z ]{0,8}-----((?:[^"\\]|\\++[^"\\])++)'
  - '(?<![\w-])(eyJ[\w-]{5,}+\.[\w-]*+\.[\w.-]*+)'
  - '\b((?:AKIA|ASIA)[A-Z0-9]{16})\b'
  - '\b(AIza[\w-]{30,}+|ya29\.[\w.-]{20,}+)'
  - '\b((?:gh[pousr]_|github_pat_)\w{20,}+|glpat-[\w-]{16,}+)'
  - '\b(xox[a-z]-[\w-]{10,}+)'
  - '\b((?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,}+)'
  - '\b((?:npm|hf)_[A-Za-z0-9]{30,}+|(?:sk-|pypi-|hvs\.)[\w-]{20,}+)'
