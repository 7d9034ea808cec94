# The pull requests that a visitor can open with one click. None shares a word with its issue.
# `meant_for` only tells `demo --once` and the tests what a right answer is: the App never sees it.

- pull: Reject oversized image uploads
  body: A very large image made the server run out of memory and crash. Uploads now have a size limit.
  about: a Chinese issue
  meant_for: 33
  replace:
    shop/photos.py:
      - "    storage[name] = data\n"
      - "    if len(data) > 10_000_000:\n        raise ValueError(\"image too large\")\n    storage[name] = data\n"
    shop/pages.py: ["Choose a photo", "Choose a photo of up to 10 MB"]

- pull: Keep password reset links valid for an hour
  body: The link had often expired by the time the email arrived.
  about: a Japanese issue
  meant_for: 32
  replace:
    shop/accounts.py: ["age_minutes > 5", "age_minutes > 60"]

- pull: Print the postal code in the shipping address
  body: Parcels were returned because the address on the label had no postal code before the city.
  about: a Korean issue
  meant_for: 31
  replace:
    shop/shipping.py: ["{city}", "{postal_code} {city}"]

- pull: Round the invoice tax only once
  body: Rounding tax down on each invoice line made totals too low. Add up amounts first, then round.
  about: a German issue
  meant_for: 30
  replace:
    shop/invoices.py: ["sum(int(amount * rate) for amount in amounts)", "round(sum(amounts) * rate)"]

- pull: Ignore editor swap files
  body: They kept showing up in git status.
  about: no issue at all
  add:
    .gitignore: |
      *.swp
