package handlers

import (
	"context"
	"strconv"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// The pricing service has protobuf's well-known types for messages, so it needs no generated code.
// An order gives quantities by product, and a quote is in cents.

const quoteRoute = "/market.Pricing/Quote"

// RegisterPricing adds the pricing service to a server, which must have a unary interceptor.
func (m *Market) RegisterPricing(server *grpc.Server) {
	dispatch := func(_ any, ctx context.Context, decode func(any) error, intercept grpc.UnaryServerInterceptor) (any, error) {
		order := new(structpb.Struct)
		if err := decode(order); err != nil {
			return nil, err
		}
		return intercept(ctx, order, &grpc.UnaryServerInfo{FullMethod: quoteRoute}, func(ctx context.Context, _ any) (any, error) {
			start := now()
			quote, err := m.quote(ctx, order)
			aroundQuote.add(now() - start)
			return quote, err
		})
	}
	server.RegisterService(&grpc.ServiceDesc{ServiceName: "market.Pricing", Methods: []grpc.MethodDesc{{MethodName: "Quote", Handler: dispatch}}}, nil)
}

func (m *Market) quote(ctx context.Context, order *structpb.Struct) (*wrapperspb.Int64Value, error) {
	defer quoteTimes.stop(ctx, now())
	cents := 0
	for name, quantity := range order.GetFields() {
		id, err := strconv.Atoi(name)
		if err != nil {
			return nil, err
		}
		p, err := m.catalogue.find(id)
		if err != nil {
			return nil, err
		}
		cents += m.catalogue.lowestOnShelf(p) * int(quantity.GetNumberValue())
	}
	return wrapperspb.Int64(int64(cents)), nil
}

func (m *Market) askForQuote(ctx context.Context, lines []orderLine) (cents int, err error) {
	order, quote := &structpb.Struct{Fields: map[string]*structpb.Value{}}, new(wrapperspb.Int64Value)
	for _, line := range lines {
		name := strconv.Itoa(line.Product)
		order.Fields[name] = structpb.NewNumberValue(order.Fields[name].GetNumberValue() + float64(line.Quantity))
	}
	err = m.pricing.Invoke(ctx, quoteRoute, order, quote)
	return int(quote.GetValue()), err
}
