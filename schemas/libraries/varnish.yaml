# Varnish. The client's thread hands a fetch to another worker, and waits for the object. Checked against recordings of 7.1.
name: Varnish

waits:
  - name: fetch
    symbol: '^ObjWait(State|Extend)$'
    role: call
    thing: the backend's answer
  - name: backend
    symbol: '^VCP_Wait$'
    role: call
    thing: the backend's answer
