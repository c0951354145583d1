const slug = require("slug");

const items = ["Green Tea", "Rye Bread"].map((name) => ({ id: slug(name), name }));

exports.list = async () => ({
  status: 200,
  body: { shop: process.env.SHOP_NAME, currency: process.env.CURRENCY, items },
});

exports.report = async () => {
  console.log(`${process.env.SHOP_NAME} has ${items.length} items`);
  return { status: 204 };
};
