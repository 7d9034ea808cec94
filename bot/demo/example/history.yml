# The past of a made-up online shop. Its people, issues and code are invented for the demo.
#
# `day` counts back from today. `add` appends to a file. A pull request is merged a day after it
# opens, and `closed` is the day on which a person closed an issue by hand.

- day: 240
  commit: Start the shop
  by: alice
  add:
    README.md: |
      # Teashop
      A made-up online shop that exists only in the tracebridge demo.
    shop/__init__.py: ""
    requirements.txt: |
      pillow==10.2.0

- day: 232
  number: 1
  issue: Customers need a shopping cart
  body: People should be able to collect several products in a cart and see the total before they pay.
  by: alice
- day: 229
  number: 2
  pull: Add a shopping cart with a total
  body: "Closes #1"
  by: bob
  add:
    shop/cart.py: |
      def add_product(cart, product, quantity):
          cart[product] = cart.get(product, 0) + quantity
          return cart


      def cart_total(cart, prices):
          return sum(prices[product] * quantity for product, quantity in cart.items())
    tests/test_cart.py: |
      from shop import cart


      def test_add_product():
          assert cart.add_product({}, "sencha", 2) == {"sencha": 2}


      def test_cart_total():
          assert cart.cart_total({"sencha": 2}, {"sencha": 450}) == 900

- day: 221
  number: 3
  issue: 希望可以按名称搜索商品
  body: 商品越来越多，一页一页翻太慢了。希望首页有一个搜索框，输入名称就能找到商品。
  by: lin
- day: 216
  number: 4
  pull: Search products by name
  body: "Fixes #3"
  by: dana
  add:
    shop/search.py: |
      def search_products(products, query):
          return [name for name in products if query in name]
    tests/test_search.py: |
      from shop import search


      def test_search_products():
          assert search.search_products(["green tea", "cup"], "tea") == ["green tea"]

- day: 205
  number: 5
  issue: パスワードを再設定できるようにしてほしい
  body: パスワードを忘れるとログインできません。メールで再設定のリンクを送ってください。
  by: haru
- day: 198
  number: 6
  pull: Send a password reset link by email
  body: "Resolves #5"
  by: bob
  add:
    shop/accounts.py: |
      def reset_link(token):
          return f"https://teashop.example/reset/{token}"


      def reset_link_expired(age_minutes):
          return age_minutes > 5
    tests/test_accounts.py: |
      from shop import accounts


      def test_reset_link():
          assert accounts.reset_link("abc").endswith("/reset/abc")


      def test_reset_link_expired():
          assert accounts.reset_link_expired(600)

- day: 190
  number: 7
  issue: Kunden brauchen eine Rechnung
  body: Nach jeder Bestellung soll der Kunde eine Rechnung mit Nummer, Betrag und Steuer bekommen.
  by: jonas
  closed: 181
- day: 183
  number: 8
  pull: Create an invoice for each order
  body: Each customer gets an invoice with a number, the amount and the tax.
  by: dana
  add:
    shop/invoices.py: |
      def invoice_number(year, count):
          return f"{year}-{count:05}"


      def invoice_tax(amounts, rate):
          return sum(int(amount * rate) for amount in amounts)
    tests/test_invoices.py: |
      from shop import invoices


      def test_invoice_number():
          assert invoices.invoice_number(2024, 7) == "2024-00007"


      def test_invoice_tax():
          assert invoices.invoice_tax([100, 200], 0.25) == 75

- day: 176
  number: 9
  issue: Offer gift wrapping at checkout
  body: Several customers asked for gift paper and a greeting card with their order.
  by: carol

- day: 171
  number: 10
  issue: 배송비를 무게에 따라 계산해 주세요
  body: 지금은 모든 주문의 배송비가 같습니다. 소포의 무게에 따라 배송비가 달라져야 합니다.
  by: minji
- day: 166
  number: 11
  pull: Calculate the shipping fee from the parcel weight
  body: "Closes #10"
  by: bob
  add:
    shop/shipping.py: |
      def shipping_fee(grams):
          return 390 if grams < 1000 else 690


      def format_address(name, street, city, postal_code):
          return f"{name}\n{street}\n{city}"

- day: 158
  number: 12
  pull: Bump pillow from 10.2.0 to 10.3.0
  by: dependabot[bot]
  replace:
    requirements.txt: ["10.2.0", "10.3.0"]

- day: 150
  number: 13
  issue: 商品页面需要显示缩略图
  body: 列表里直接加载原图非常慢，应该生成缩略图。
  by: lin
  closed: 143
- day: 145
  number: 14
  pull: Generate thumbnails for the product list
  body: Loading the original images made the list slow.
  by: dana
  add:
    shop/photos.py: |
      def thumbnail_size(width, height, longest=240):
          scale = longest / max(width, height)
          return round(width * scale), round(height * scale)


      def save_upload(storage, name, data):
          storage[name] = data
    shop/pages.py: |
      def upload_form():
          return '<label>Choose a photo <input type="file"></label>'
    tests/test_photos.py: |
      from shop import photos


      def test_thumbnail_size():
          assert photos.thumbnail_size(960, 480) == (240, 120)


      def test_save_upload():
          storage = {}
          photos.save_upload(storage, "cup.jpg", b"data")
          assert "cup.jpg" in storage

- day: 137
  number: 15
  issue: Removing a product from the cart is impossible
  body: Once a product is in the cart there is no way to remove it again.
  by: carol
- day: 135
  commit: "Remove a product from the cart\n\nFixes #15"
  by: bob
  add:
    shop/cart.py: |
      def remove_product(cart, product):
          cart.pop(product, None)
          return cart
    tests/test_cart.py: |
      def test_remove_product():
          assert cart.remove_product({"sencha": 1}, "sencha") == {}

- day: 126
  number: 16
  issue: 検索で大文字と小文字が区別されてしまう
  body: 検索するとき、大文字で入力すると商品が見つかりません。大文字と小文字を無視してほしいです。
  by: haru
- day: 120
  number: 17
  pull: Ignore upper and lower case in the search
  body: A product was not found when the query was typed in capital letters.
  by: dana
  replace:
    shop/search.py: ["query in name", "query.casefold() in name.casefold()"]

- day: 116
  commit: Add a box for a greeting card and gift wrapping to the checkout
  by: bob
  add:
    shop/pages.py: |
      def gift_wrapping_box():
          return '<label><input type="checkbox"> Wrap as a gift</label>'

- day: 112
  number: 18
  issue: 希望支持深色模式
  body: 晚上浏览网站时白色背景太刺眼了，希望可以切换到深色主题。
  by: wei

- day: 104
  number: 19
  issue: Gutscheine an der Kasse einlösen
  body: Wir möchten Gutscheine verteilen, die an der Kasse einen Rabatt auf den Gesamtpreis geben.
  by: jonas
- day: 98
  number: 20
  pull: Apply discount coupons at checkout
  body: "Fixes #19"
  by: bob
  add:
    shop/cart.py: |
      def apply_coupon(total, percent):
          return total - total * percent // 100
    tests/test_cart.py: |
      def test_apply_coupon():
          assert cart.apply_coupon(1000, 10) == 900

- day: 90
  commit: "Describe how to run the tests\n\nSee #210"
  by: alice
  add:
    README.md: |
      Run the tests with `pytest`.

- day: 83
  number: 21
  issue: 재고가 없는 상품도 주문할 수 있습니다
  body: 재고가 없는 상품을 주문해도 오류가 나지 않습니다. 주문 전에 재고를 확인해야 합니다.
  by: minji
  closed: 76
- day: 78
  number: 22
  pull: Check the stock before accepting an order
  body: Ordering a product that is out of stock now gives an error.
  by: bob
  add:
    shop/stock.py: |
      def check_stock(stock, product, quantity):
          if stock.get(product, 0) < quantity:
              raise ValueError(f"{product} is out of stock")
          return True
    tests/test_stock.py: |
      from shop import stock


      def test_check_stock():
          assert stock.check_stock({"sencha": 3}, "sencha", 2)

- day: 70
  number: 23
  issue: The newsletter arrives twice
  body: I get every newsletter two times, although I subscribed only once.
  by: carol
  closed: 62

- day: 64
  number: 24
  issue: Sort search results by price
  body: It would help to see the cheapest products first.
  by: carol
- day: 63
  commit: Send the newsletter once to each subscriber
  by: dana
  add:
    shop/newsletter.py: |
      def newsletter_recipients(subscribers):
          return sorted(set(subscribers))

- day: 58
  number: 25
  pull: Sort results by price
  body: The cheapest products come first.
  by: dana
  comments:
    - {by: dana, body: /tracebridge close 24}
  add:
    shop/search.py: |
      def sort_by_price(names, prices):
          return sorted(names, key=prices.get)
    tests/test_search.py: |
      def test_sort_by_price():
          assert search.sort_by_price(["pot", "cup"], {"pot": 30, "cup": 8}) == ["cup", "pot"]

- day: 49
  number: 26
  issue: 注文履歴を表計算ソフトに書き出したい
  body: 経理のために、過去の注文をまとめてダウンロードできると助かります。
  by: haru

- day: 41
  number: 27
  issue: 密码太短也能注册
  body: 注册时只输入一个字符的密码也能通过，应该检查密码的最小长度。
  by: wei
- day: 36
  number: 28
  pull: Require a minimum password length
  body: Registration accepted a password of a single character.
  by: bob
  comments:
    - {by: bob, body: /tracebridge close 27}
  add:
    shop/accounts.py: |
      def password_is_long_enough(password):
          return len(password) >= 12
    tests/test_accounts.py: |
      def test_password_is_long_enough():
          assert not accounts.password_is_long_enough("short")

- day: 31
  number: 29
  pull: Use recycled paper for the gift vouchers
  body: The printer offers a card made of recycled paper at the same price.
  by: dana
  comments:
    - {by: dana, body: /tracebridge dismiss 9}
  add:
    README.md: |
      Gift vouchers are printed on recycled paper.

- day: 27
  commit: Mention the supported Python version
  by: alice
  add:
    README.md: |
      It needs Python 3.11.

- day: 20
  commit: Download the order history as a spreadsheet
  by: bob
  add:
    shop/orders.py: |
      def order_history_csv(orders):
          return "\n".join(f"{number},{total}" for number, total in orders)
    tests/test_orders.py: |
      from shop import orders


      def test_order_history_csv():
          assert orders.order_history_csv([(1, 450)]) == "1,450"

- day: 12
  number: 30
  issue: Steuer auf der Rechnung wird falsch gerundet
  body: >-
    Die Steuer wird für jede Zeile der Rechnung einzeln abgerundet. Dadurch ist die Summe zu niedrig.
    Bitte erst die Beträge addieren und die Steuer danach nur einmal runden.
  by: jonas
- day: 9
  number: 31
  issue: 배송 주소에 우편번호가 빠져 있습니다
  body: 소포 라벨에 인쇄된 배송 주소에 우편번호가 없습니다. 그래서 소포가 반송됩니다. 도시 앞에 우편번호를 인쇄해 주세요.
  by: minji
- day: 7
  number: 32
  issue: パスワード再設定のリンクがすぐに期限切れになる
  body: メールが届いたときには、パスワード再設定のリンクがもう期限切れです。有効期限を一時間に延長してください。
  by: haru
  comments:
    - {by: wei, body: 私も同じです。メールが届くまでに十分かかりました。}
- day: 5
  number: 33
  issue: 上传大图片时服务器内存不足而崩溃
  body: 上传很大的商品图片时，服务器内存耗尽并崩溃。应该限制上传图片的大小，并拒绝过大的文件。
  by: lin
- day: 3
  number: 34
  issue: Put a map of the tea room in the footer
  body: Visitors phone us to ask for the way.
  by: carol
- day: 2
  number: 35
  issue: 모바일 화면에서 메뉴가 잘립니다
  body: 휴대폰을 세로로 들면 상단 메뉴의 오른쪽 버튼이 보이지 않습니다.
  by: minji
