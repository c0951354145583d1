// Package routing decides which function answers an HTTP request, and what to say
// about each HTTPTrigger. It does no I/O and reads no clock.
//
// The same objects give the same [Table] in any order, which is how routers and
// the executor agree without talking to each other. A change costs in proportion
// to what changed, and a match in proportion to the path, whatever the number of
// tenants.
//
// A host that belongs to a tenant serves that tenant alone. Any other host is
// shared: there the tenant with the oldest matching route wins. Within a tenant
// the most specific route wins.
package routing
