module.exports = async ({ request }) => {
  const { invocationId, condition } = request.body.requestContext;
  const message = `call ${invocationId} failed: ${condition}`;
  console.log(message);
  return { status: 200, body: message };
};
