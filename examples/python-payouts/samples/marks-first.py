def pay_all(invoices, bank, paid):
    for invoice in invoices:
        if invoice["id"] in paid:
            continue
        paid.add(invoice["id"])
        try:
            bank.transfer(invoice["account"], invoice["amount"])
        except OSError:
            continue
