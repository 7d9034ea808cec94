"""One small shop in each language: a cart and a tax module with tests, and a mailer with none."""

from textwrap import dedent

from tracebridge.testlinks.linking import Method, find_links

PYTHON = {
    "shop/__init__.py": "from .cart import Cart\n",
    "shop/cart.py": """\
        from shop.tax import vat


        class Cart:
            def __init__(self):
                self.prices = []

            def add(self, price):
                self.prices.append(price)

            def total(self):
                net = self._net()
                return net + vat(net)

            def _net(self):
                return sum(self.prices)

            def empty_out(self):
                self.prices = []
        """,
    "shop/tax.py": "def vat(net):\n    return round(net * 0.2)\n",
    "shop/mailer.py": "def send_receipt(address):\n    print(address)\n",
    "tests/conftest.py": """\
        import pytest
        import shop

        @pytest.fixture
        def cart():
            return shop.Cart()
        """,
    "tests/test_cart.py": """\
        def test_total(cart):
            cart.add(10)
            assert cart.total() == 12
        """,
    "tests/test_tax.py": "from shop import tax\n\ndef test_vat():\n    assert tax.vat(10) == 2\n",
}
JAVA = {
    "src/main/java/shop/Cart.java": """\
        package shop;
        public class Cart {
            private int net;
            public void add(int price) { net += price; }
            public int total() { return net + Tax.vat(net); }
        }
        """,
    "src/main/java/shop/Tax.java": "package shop;\nclass Tax { static int vat(int net) { return net / 5; } }",
    "src/main/java/shop/Mailer.java": "package shop;\nclass Mailer { void sendReceipt() { log(); } }",
    "src/test/java/shop/CartTest.java": """\
        package shop;
        import org.junit.*;
        public class CartTest {
            private Cart subject;
            @Before public void setUp() { subject = new Cart(); }
            @Test public void testTotal() { subject.add(10); assertEquals(12, subject.total()); }
        }
        """,
    "src/test/java/shop/TaxTest.java": """\
        package shop;
        import static shop.Tax.vat;
        public class TaxTest extends junit.framework.TestCase {
            public void testVat() { assertEquals(2, vat(10)); }
        }
        """,
}
JAVASCRIPT = {
    "index.js": "module.exports = require('./lib/cart')\n",
    "lib/cart.js": """\
        const { vat } = require('./tax')
        class Cart {
          add(price) { this.net = price }
          total() { return this.net + vat(this.net) }
        }
        module.exports = Cart
        """,
    "lib/tax.js": "exports.vat = function (net) { return net / 5 }\n",
    "lib/mailer.js": "exports.sendReceipt = (address) => console.log(address)\n",
    "test/cart.js": """\
        const Basket = require('..')
        describe('Cart', () => {
          let subject
          beforeEach(() => { subject = new Basket() })
          it('gives a total', () => { subject.add(10); assert.equal(subject.total(), 12) })
        })
        """,
    "test/tax.js": "const t = require('../lib/tax')\nit('adds vat', () => { expect(t.vat(10)).toBe(2) })\n",
}
TYPESCRIPT = {
    "src/index.ts": "export * from './tax.js'\nexport { default as Cart } from './cart.js'\n",
    "src/cart.ts": """\
        import { vat } from './tax.js'
        export default class Cart {
          private net = 0
          add(price: number): void { this.net += price }
          total(): number { return this.net + vat(this.net) }
        }
        """,
    "src/tax.ts": "export const vat = (net: number): number => net / 5\n",
    "src/mailer.tsx": "export function sendReceipt(to: string) { return <p>{show(to)}</p> }\n",
    "src/cart.test.ts": """\
        import { Cart } from '@/index'
        test.each([1])('gives a total', () => {
          const subject = new Cart()
          subject.add(10)
          expect(subject.total()).toBe(12)
        })
        """,
    "src/tax.spec.ts": "import * as all from '.'\ntest('adds vat', () => expect(all.vat(10)).toBe(2))\n",
}
GO = {
    "cart.go": """\
        package shop
        import "example.com/shop/tax"
        type Cart struct{ net int }
        func New() (*Cart, error) { return &Cart{}, nil }
        func (c *Cart) Add(price int) { c.net += price }
        func (c *Cart) Total() int { return c.net + tax.Vat(c.net) }
        """,
    "tax/tax.go": "package tax\nfunc Vat(net int) int { return net / 5 }\n",
    "mailer.go": "package shop\nfunc SendReceipt(to string) { println(to) }\n",
    "cart_test.go": """\
        package shop
        func TestTotal(t *testing.T) {
            subject, _ := New()
            subject.Add(10)
            if subject.Total() != 12 { t.Fatal("wrong") }
        }
        """,
    "tax/tax_test.go": """\
        package tax_test
        import "example.com/shop/tax"
        func TestVat(t *testing.T) { assert.Equal(t, 2, tax.Vat(10)) }
        """,
}
SHOPS = {"python": PYTHON, "java": JAVA, "javascript": JAVASCRIPT, "typescript": TYPESCRIPT, "go": GO}


def sources(files):
    return {path: dedent(text).encode() for path, text in sorted(files.items())}


def write(root, files):
    for path, data in sources(files).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data)
    return root


def links_of(files, **method):
    """Each test's links, by its name."""
    return {test.name: links for test, links in find_links(sources(files), Method(**method)).links.items()}


def best(files, **method):
    return {name: links[0].code.name for name, links in links_of(files, **method).items()}
