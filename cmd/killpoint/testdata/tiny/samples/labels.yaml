starter: {outcome: fail, must_fail: [answers]}
reference: {outcome: pass}
