// The answer goes to the response topic. After a status of 400 or more, the error topic hears of the message.
module.exports = async ({ request }) => {
  const { id, items } = request.body;
  if (!Array.isArray(items)) {
    return { status: 422, body: `order ${id} has no items` };
  }
  return { status: 200, body: { order: id, total: items.reduce((sum, item) => sum + item.cents, 0) } };
};
