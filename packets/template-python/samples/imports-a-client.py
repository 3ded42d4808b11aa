def run_once(payments, ledger):
    payment = payments.receive()
    if payment is not None:
        import requests

        requests.post("http://ledger.invalid", json=payment)
