module.exports = async ({ request }) => {
  console.log(request.headers["x-kubernetes-event-type"], request.body.metadata.name);
  return { status: 200 };
};
