// Table{...},
