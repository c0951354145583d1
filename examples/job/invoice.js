// A call may arrive more than once, so real work should be safe to repeat: key it by x-fission-invocation-id.
module.exports = async ({ request }) => {
  const order = request.headers["x-fission-params-order"];
  const attempt = Number(request.headers["x-fission-invocation-attempt"]);
  if (!/^[0-9]+$/.test(order)) {
    // No other attempt would do better, and a 400 gets none.
    return { status: 400, body: `there is no order ${order}\n` };
  }
  if (attempt < 3) {
    // This stands for a mail server that is away for a while.
    return { status: 503, body: "the mail server is busy\n" };
  }
  return { status: 200, body: `sent the invoice for order ${order}\n` };
};
