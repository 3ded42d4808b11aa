# recorded \(runs\): crashed: KeyError: <object object> \(worker.py:3\)$
def main(harness):
    raise KeyError(object())
