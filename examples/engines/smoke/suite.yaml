# Every kind of step and script, on a model written for no engine in particular.
# An adapter for a BPMN engine should pass this suite before it is given a larger one.
version: 1
suite: smoke
scripts:
  screen: {log: screen, throw: FRAUD}
  Deduct excess: {set: {amount: amount - excess}}
  pay: {log: pay, mark: {paid: amount, note: note}}
  reject: {log: reject}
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
