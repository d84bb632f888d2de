# Passes on Apache ODE. The WSDL has no binding, so the adapter has to make one up in both styles.
tests:
  - process: shop.bpel
    partners:
      stock:
        rules:
          - {operation: tell, count: true}
          - {operation: ask, when: {value: 2}, fault: {name: soldOut, value: 0}}
          - {operation: quote, reply: {parts: {count: 6, price: 60}}}
    cases:
      - {name: one-way, steps: [{send: {operation: tell, value: 1}}, {partner: calls, expect: {value: 1}}]}
      - {name: document, steps: [{send: {operation: ask, value: 1}, expect: {value: 1}}]}
      - {name: fault, steps: [{send: {operation: ask, value: 2}, expect: {fault: soldOut}}]}
      - {name: rpc, steps: [{send: {operation: quote, parts: {count: 1, price: 2}}, expect: {part: price, value: 60}}]}
