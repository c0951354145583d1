// The build installs this dependency.
const slug = require("slug");

module.exports = async ({ request }) => ({
  status: 200,
  body: `${slug(String(request.query.title ?? ""))}\n`,
});
