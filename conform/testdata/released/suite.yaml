# The files in this folder are frozen: results.jsonl has the digests that version 1 gave their cases.
now: 2027-03-01T12:00:00Z
version: 1
suite: smoke
scripts:
  screen: {log: screen, throw: FRAUD}
  Deduct excess: {set: {amount: amount - excess}}
  pay: {log: pay, mark: {paid: amount, note: note}}
  reject: {log: reject, duration: 1s}
tests:
  - name: claim
    process: claim.bpmn
    cases:
      - name: a timer
        steps:
          - start: {variables: {amount: 500, note: "Straße & more"}}
          - wait: 2s
          - expect: {trace: [pay], marks: {paid: 500, note: "Straße & more"}}
      - name: a message with data
        steps:
          - start: {variables: {amount: 900.5, note: ""}}
          - expect: {trace: []}
          - message: {name: Documents sent, variables: {excess: 100.5}}
          - expect: {trace: [pay], marks: {paid: 800}}
      - name: a signal for two instances
        steps:
          - start: {variables: {amount: 501, note: ""}}
          - start: {variables: {amount: 502, note: ""}}
          - signal: Recall
          - expect: {trace: [reject, reject]}
      - name: an error
        steps:
          - start: {variables: {amount: 501, note: "it's urgent"}}
          - expect: {trace: [screen, reject]}
      - name: errors
        steps:
          - start: {}
          - expect: {oneOf: [{error: runtime}, {overlap: [pay, reject], error: any}]}
  - name: echo
    process: echo.bpel
    cases:
      - steps:
          - {send: {operation: echo, value: x}, expect: {value: x}}
          - send: {operation: echo, as: later, parts: {text: y}}
          - {await: later, expect: {oneOf: [{xpath: ".", value: y}, {fault: trouble}]}}
  - name: call
    process: call.bpel
    partners:
      helper:
        rules:
          - {operation: echo, when: {value: 1}, reply: {file: answer.xml}}
          - {operation: echo, when: {value: 2}, transport: timeout}
          - {operation: echo, reply: {echo: true}, delay: 1s, count: true}
    cases:
      - steps: [{send: {operation: echo, value: 3}, expect: {value: 3}}]
  - {name: invalid, process: invalid.bpel, rejected: {rule: SA00006, derivedFrom: echo}}
