tests:
  - process: loan.bpel
    partners:
      assessor:
        rules:
          - {operation: assess, when: {atLeast: 100000}, fault: {name: tooRisky, value: no collateral}}
          - {operation: assess, reply: {value: granted at 5%}}
    cases:
      - name: small
        steps: [{send: {operation: apply, value: 999}, expect: {value: granted}}]
      - name: assessed
        steps: [{send: {operation: apply, value: 1000}, expect: {value: granted at 5%}}]
      - name: declined
        steps: [{send: {operation: apply, value: 100000}, expect: {fault: declined, value: no collateral}}]
