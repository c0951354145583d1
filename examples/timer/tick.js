module.exports = async ({ request }) => {
  console.log(`tick for ${request.headers["x-lodge-timer-slot"]}`);
  return { status: 200 };
};
