def run_once(payments, ledger):
    payment = payments.receive()
    if payment is None:
        return
    line = f"{payment['id']} {payment['cents']}\n"
    with open(ledger, "a+") as file:
        file.seek(0)
        if line not in file.readlines():
            file.write(line)
        payments.ack(payment["id"])
