def run_once(payments, ledger):
    payment = payments.receive()
    if payment is None:
        return
    with open(ledger, "a") as file:
        file.write(f"{payment['id']} {payment['cents']}\n")
    payments.ack(payment["id"])
